//! Key events as the page sends them.

use anyhow::{Context, Error, Result, ensure};
use ksd_rhythm::recording::{Action, KeyEvent};
use serde::Deserialize;

use crate::input::{self, keys};

/// In time order.
#[derive(Deserialize)]
#[serde(try_from = "Vec<BrowserEvent>")]
pub struct Events(pub Vec<KeyEvent>);

#[derive(Deserialize)]
struct BrowserEvent {
    code: String,
    #[serde(with = "NamedAction")]
    action: Action,
    ms: f64,
}

#[derive(Deserialize)]
#[serde(remote = "Action", rename_all = "lowercase")]
enum NamedAction {
    Press,
    Repeat,
    Release,
}

impl TryFrom<Vec<BrowserEvent>> for Events {
    type Error = Error;

    fn try_from(events: Vec<BrowserEvent>) -> Result<Self> {
        ensure!(!events.is_empty(), "no key was pressed");
        let convert = |event: BrowserEvent| {
            Ok(KeyEvent {
                keyboard: 0,
                key: keys::from_browser_code(&event.code),
                action: event.action,
                at: input::instant(event.ms).context("an event's time is out of range")?,
            })
        };
        let mut events = events
            .into_iter()
            .map(convert)
            .collect::<Result<Vec<_>>>()?;
        events.sort_by_key(|event| event.at);
        Ok(Self(events))
    }
}
