//! The module's own deciding, on a phrase that was typed in the browser.

use anyhow::{Result, ensure};
use ksd_rhythm::decision::Account;
use ksd_rhythm::evidence::Preset;
use ksd_rhythm::strikes::SittingId;
use ksd_rhythm::typing::Position;
use ksd_rhythm::{
    Attempt, Finding, Keyboard, Profile, Recording, Sample, Sitting, Standing, UnixTime,
};
use serde::{Deserialize, Serialize};

use super::events::Events;

const TYPINGS: usize = 10;

/// As many as the module would hear.
const MAX_EVENTS: usize = 2048;

#[derive(Deserialize)]
pub struct Try {
    phrase: String,
    /// The typings that were learnt so far. Each try meets these alone, since people take turns.
    enrolled: Vec<Events>,
    text: String,
    events: Events,
}

#[derive(Serialize)]
pub struct Verdict {
    finding: &'static str,
    score: Option<f32>,
    threshold: f32,
    /// For each character and for Enter.
    rhythm: Vec<Beat>,
}

/// In seconds.
#[derive(Serialize)]
struct Beat {
    hold: Option<f32>,
    gap: Option<f32>,
}

pub fn judge(this: Try) -> Result<Verdict> {
    ensure!(
        this.enrolled.len() <= TYPINGS,
        "only {TYPINGS} typings are learnt"
    );
    let (mut profile, mut standing) = (Profile::default(), Standing::default());
    let threshold = Preset::default().threshold();
    let mut account = Account {
        standing: &mut standing,
        profile: &mut profile,
        default_threshold: threshold,
        now: UnixTime::default(),
    };
    for events in &this.enrolled {
        if let Some(sample) = sample(events, &this.phrase, account.profile) {
            account.enrol(sample);
        }
    }
    account.standing.enforced = true;

    let attempt = match this.text == this.phrase {
        true => sample(&this.events, &this.text, account.profile)
            .map_or(Attempt::Unseen, Attempt::Typed),
        false => Attempt::Mistyped,
    };
    let rhythm = match &attempt {
        Attempt::Typed(sample) => sample.typing.positions().iter().map(beat).collect(),
        _ => Vec::new(),
    };
    let (finding, score) = match attempt {
        Attempt::Typed(_) if this.enrolled.len() < TYPINGS => ("learnt", None),
        _ => {
            let decision = Sitting::new(SittingId(0)).decide(&mut account, attempt);
            (word_for(decision.finding), decision.score)
        }
    };
    Ok(Verdict {
        finding,
        score,
        threshold,
        rhythm,
    })
}

fn sample(Events(events): &Events, phrase: &str, profile: &mut Profile) -> Option<Sample> {
    let events = events[events.len().saturating_sub(MAX_EVENTS)..].to_vec();
    let enter = events.iter().rfind(|event| event.presses_enter());
    let recording = Recording {
        keyboards: vec![Keyboard::default()],
        ended: enter?.at,
        events,
    };
    recording.sample(phrase.as_bytes(), &mut profile.spellings)
}

fn beat(position: &Position) -> Beat {
    Beat {
        hold: position.dwell.seconds(),
        gap: position.down_down.seconds(),
    }
}

fn word_for(finding: Finding) -> &'static str {
    match finding {
        Finding::Match => "recognised",
        Finding::Mismatch => "refused",
        Finding::Replay => "replay",
        Finding::Mistyped => "mistyped",
        Finding::Unseen | Finding::FirstTyping | Finding::Exhausted => "unseen",
    }
}
