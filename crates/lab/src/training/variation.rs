//! Makes more passwords, owners and keyboards out of the few that were recorded.

use std::ops::Range;

use fastrand::Rng;
use ksd_rhythm::time::Span;
use ksd_rhythm::typing::Position;
use ksd_rhythm::{Key, Keystroke, Micros, Typing};

use super::near_normal;
use crate::dataset::Recording;

/// A position's dwell and down-down time, as logarithms, so that adding to them changes the tempo.
type LogTimings = [f64; 2];

/// In milliseconds. Keeps the logarithm of a zero timing finite.
const OFFSET: f64 = 10.0;

/// Deviations of the change to the whole password, and to each position.
const TEMPO: LogTimings = [0.16, 0.2];
const WARP: LogTimings = [0.05, 0.1];

/// The deviation of the logarithm of how much less steady the owner is made.
const UNSTEADINESS: f64 = 0.2;

/// The owner's usual timings are those of this many of the latest typings.
const USUAL_TYPINGS: usize = 20;

pub struct Variation {
    keys: Range<usize>,
    owners_usual: Vec<LogTimings>,
    unsteadiness: f64,
    /// The same for everybody, as a different password would be.
    shifts: Vec<LogTimings>,
    polling_millis: f64,
    ends_with_enter: bool,
    has_gaps: bool,
}

impl Variation {
    pub fn draw(keys: Range<usize>, history: &[&Recording], rng: &mut Rng) -> Self {
        let latest = &history[history.len().saturating_sub(USUAL_TYPINGS)..];
        let latest: Vec<_> = latest.iter().map(|t| log_timings(t, &keys)).collect();
        let usual = |position: usize| {
            [0, 1].map(|c| latest.iter().map(|t| t[position][c]).sum::<f64>() / latest.len() as f64)
        };
        let tempo = TEMPO.map(|deviation| deviation * near_normal(rng));
        let shift = |_| [0, 1].map(|c| tempo[c] + WARP[c] * near_normal(rng));
        Self {
            owners_usual: (0..keys.len()).map(usual).collect(),
            shifts: keys.clone().map(shift).collect(),
            unsteadiness: (UNSTEADINESS * near_normal(rng)).exp(),
            polling_millis: match rng.f64() {
                ..0.15 => 8.0,
                ..0.2 => 16.0,
                _ => 0.1,
            },
            ends_with_enter: rng.f64() < 0.6,
            has_gaps: rng.f64() < 0.3,
            keys,
        }
    }

    pub fn of_owner(&self, recording: &Recording, rng: &mut Rng) -> Typing {
        let timings = log_timings(recording, &self.keys).into_iter();
        let spread = |(own, usual): (LogTimings, &LogTimings)| {
            [0, 1].map(|c| usual[c] + (own[c] - usual[c]) * self.unsteadiness)
        };
        self.typed(timings.zip(&self.owners_usual).map(spread).collect(), rng)
    }

    pub fn of_impostor(&self, recording: &Recording, rng: &mut Rng) -> Typing {
        self.typed(log_timings(recording, &self.keys), rng)
    }

    fn typed(&self, timings: Vec<LogTimings>, rng: &mut Rng) -> Typing {
        let poll = self.polling_millis;
        let polled = |millis: f64| Micros::from_millis((millis / poll).floor() * poll);
        let mut clock = rng.f64() * poll;
        let stroke = |(timings, shift): (&LogTimings, &LogTimings)| {
            let [dwell, down_down] =
                [0, 1].map(|c| ((timings[c] + shift[c]).exp() - OFFSET).max(0.0));
            clock += down_down;
            Keystroke {
                key: Key::UNKNOWN,
                down: polled(clock),
                up: Some(polled(clock + dwell)),
            }
        };
        let mut strokes: Vec<_> = timings.iter().zip(&self.shifts).map(stroke).collect();
        if let Some(last) = strokes.last_mut().filter(|_| self.ends_with_enter) {
            last.key = Key::ENTER;
        }
        let typing = Typing::from_keystrokes(&strokes);
        if self.has_gaps {
            with_gaps(&typing, rng)
        } else {
            typing
        }
    }
}

/// Now and then a corrected typo breaks the flow, or the first keys were typed ahead of the prompt.
fn with_gaps(typing: &Typing, rng: &mut Rng) -> Typing {
    let mut positions = typing.positions().to_vec();
    let length = positions.len();
    if rng.f64() < 0.2 {
        positions[rng.usize(..length)].down_down = Span::MISSING;
    }
    if length > 7 && rng.f64() < 0.15 {
        let unseen = rng.usize(1..=(length / 3).min(length - 7));
        positions[..unseen].fill(Position::UNSEEN);
        positions[unseen].down_down = Span::MISSING;
    }
    Typing::new(positions)
}

fn log_timings(recording: &Recording, keys: &Range<usize>) -> Vec<LogTimings> {
    let strokes = &recording.keystrokes[keys.clone()];
    let previous = strokes.iter().take(1).chain(strokes);
    let timings = |(stroke, previous): (&Keystroke, &Keystroke)| {
        let dwell = stroke.up.unwrap_or(stroke.down).micros_since(stroke.down);
        [dwell, stroke.down.micros_since(previous.down)].map(|t| (t as f64 / 1e3 + OFFSET).ln())
    };
    strokes.iter().zip(previous).map(timings).collect()
}
