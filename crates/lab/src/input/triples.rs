//! The LSTM tutorial's events: [1 for a press or 0 for a release, keyCode, ms since the one before].

use anyhow::{Context, Result};
use ksd_rhythm::Keystroke;
use ksd_rhythm::recording::{Action, KeyEvent};
use serde::Deserialize;

use super::{Layout, Table, events, instant, keys};
use crate::dataset::Recording;

/// The tutorial's database table, exported as CSV.
pub const LAYOUT: Layout = Layout {
    name: "the LSTM tutorial's table",
    columns: &COLUMNS,
    read: read_table,
};

const COLUMNS: [&str; 2] = ["username", "json_str"];

#[derive(Deserialize)]
#[serde(try_from = "Vec<f64>")]
struct Triple {
    action: Action,
    browser_number: u16,
    delay_ms: f64,
}

/// A table's title may be in brackets too, but it has no second one.
pub fn is_one(text: &str) -> bool {
    let inside = text.trim_start().strip_prefix('[');
    inside.is_some_and(|inside| inside.trim_start().starts_with(['[', ']', '{']))
}

/// The whole list is one typing.
pub fn read(text: &str, source: &str) -> Result<Vec<Recording>> {
    let typing = Recording::new([source, source, "1"], keystrokes(text)?);
    Ok(vec![typing])
}

/// Each row was saved on its own, and so is a session.
fn read_table(mut table: Table) -> Result<Vec<Recording>> {
    let [user, json] = table.columns(COLUMNS)?;
    let mut typings = Vec::new();
    while table.advance()? {
        let strokes = keystrokes(table.text(json));
        let strokes = strokes.map_err(|cause| table.error(format!("json_str: {cause:#}")))?;
        let row = (typings.len() + 1).to_string();
        typings.push(Recording::new([table.name(user)?, &row, &row], strokes));
    }
    Ok(typings)
}

fn keystrokes(json: &str) -> Result<Vec<Keystroke>> {
    let triples: Vec<Triple> =
        serde_json::from_str(json).context("not a list of [1 or 0, key code, milliseconds]")?;
    let mut elapsed = 0.0;
    let event = |triple: &Triple| {
        elapsed += triple.delay_ms;
        Some(KeyEvent {
            keyboard: 0,
            key: keys::from_browser_number(triple.browser_number),
            action: triple.action,
            at: instant(elapsed)?,
        })
    };
    let events: Option<Vec<_>> = triples.iter().map(event).collect();
    let strokes = events::keystrokes(&events.context("its times add up to thousands of years")?);
    anyhow::ensure!(!strokes.is_empty(), "no key is pressed in it");
    Ok(strokes)
}

impl TryFrom<Vec<f64>> for Triple {
    type Error = String;

    fn try_from(numbers: Vec<f64>) -> Result<Self, String> {
        let [action, code, delay_ms] = numbers[..] else {
            return Err(format!("an event has {} numbers", numbers.len()));
        };
        let action = match action {
            1.0 => Action::Press,
            0.0 => Action::Release,
            _ => return Err(format!("an event starts with {action}")),
        };
        let browser_number = code as u16;
        if f64::from(browser_number) != code {
            return Err(format!("{code} is no key code"));
        }
        if delay_ms < 0.0 {
            return Err(format!("the time goes back by {} ms", -delay_ms));
        }
        Ok(Self {
            action,
            browser_number,
            delay_ms,
        })
    }
}
