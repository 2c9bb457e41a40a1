//! One typing's holds and latencies, in seconds and with none missing.

use ksd_rhythm::{Key, Micros};

use super::mean;
use crate::dataset::{Recording, usual_length};

/// Times are recorded in microseconds, so two that differ by less than this are equal.
pub const ROUNDING: f64 = 5e-7;

#[derive(Clone, Copy)]
pub enum Timing {
    Hold,
    DownDown,
    UpDown,
    UpUp,
}

/// Of the keystrokes that left a character, and Enter. There is at least one.
pub struct Timings {
    pub keys: Vec<Key>,
    pub downs: Vec<f64>,
    pub ups: Vec<f64>,
}

impl Timing {
    pub const ALL: [Self; 4] = [Self::Hold, Self::DownDown, Self::UpDown, Self::UpUp];
    pub const WITHOUT_UP_UP: [Self; 3] = [Self::Hold, Self::DownDown, Self::UpDown];
}

impl Timings {
    /// A key whose release was not recorded is held as long as the others are.
    pub fn of(typing: &Recording) -> Option<Self> {
        let strokes = typing.positions();
        let start = strokes.first()?.down;
        let seconds = |at: Micros| at.micros_since(start) as f64 / 1e6;
        let hold = mean((strokes.iter()).filter_map(|s| Some(seconds(s.up?) - seconds(s.down))));
        let ups = (strokes.iter()).map(|s| s.up.map_or(seconds(s.down) + hold, seconds));
        Some(Self {
            keys: strokes.iter().map(|stroke| stroke.key).collect(),
            downs: strokes.iter().map(|stroke| seconds(stroke.down)).collect(),
            ups: ups.collect(),
        })
    }

    pub fn aligned(typing: &Recording, length: usize) -> Option<Self> {
        Self::of(typing).filter(|timings| timings.keys.len() == length)
    }

    /// The usual length, and the typings that have it.
    pub fn usual(typings: &[&Recording]) -> Option<(usize, Vec<Self>)> {
        let length = usual_length(typings.iter().copied())?;
        let aligned = typings.iter().filter_map(|t| Self::aligned(t, length));
        Some((length, aligned.collect()))
    }

    pub fn series(&self, timing: Timing) -> Vec<f64> {
        let (from, to) = match timing {
            Timing::Hold => (&self.downs, &self.ups[..]),
            Timing::DownDown => (&self.downs, &self.downs[1..]),
            Timing::UpDown => (&self.ups, &self.downs[1..]),
            Timing::UpUp => (&self.ups, &self.ups[1..]),
        };
        from.iter().zip(to).map(|(from, to)| to - from).collect()
    }

    /// The series one after another, each [`fitted`] to a password of `length` keys.
    pub fn vector(&self, timings: &[Timing], length: usize) -> Vec<f64> {
        let series = |&timing: &Timing| match timing {
            Timing::Hold => fitted(self.series(timing), length),
            _ => fitted(self.series(timing), length - 1),
        };
        timings.iter().flat_map(series).collect()
    }
}

/// Cut or repeated, so that someone with another password can stand in for a stranger.
pub fn fitted(mut series: Vec<f64>, length: usize) -> Vec<f64> {
    while !series.is_empty() && series.len() < length {
        series.extend_from_within(..);
    }
    series.resize(length, 0.0);
    series
}
