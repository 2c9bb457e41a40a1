//! Sharma and Garg: a token for each group of features that lies within its limit.

use anyhow::Result;
use evdev::KeyCode;
use ksd_rhythm::Key;

use super::cloud::Cloud;
use super::mean;
use super::timings::{Timing, Timings};
use crate::dataset::{Recording, usual_length};
use crate::detector::{Detector, Enrolment, Model, enrol_each};

const GROUPS: usize = 8;

/// In deviations above the owner's mean distance.
const LIMIT: f64 = 2.0;

pub struct Tokens;

impl Detector for Tokens {
    fn enrol(&self, enrolments: &[Enrolment]) -> Result<Vec<Box<dyn Model>>> {
        enrol_each(enrolments, |typings| {
            let length = usual_length(typings.iter().copied())?;
            let enrolled: Vec<_> = typings.iter().filter_map(|t| groups(t, length)).collect();
            let clouds = Cloud::each(&enrolled);
            Some(Template { length, clouds })
        })
    }
}

struct Template {
    length: usize,
    clouds: [Cloud; GROUPS],
}

impl Model for Template {
    /// The whole part is the number of tokens. The fraction only orders typings with equally many.
    fn compare(&self, probe: &Recording) -> Option<f64> {
        let groups = groups(probe, self.length)?;
        let share_of_limit = |(cloud, group): (&Cloud, &Vec<f64>)| {
            cloud.distance(group) / (cloud.usual.mean + LIMIT * cloud.usual.deviation)
        };
        let shares = self.clouds.iter().zip(&groups).map(share_of_limit);
        let tokens = shares.clone().filter(|share| *share <= 1.0).count();
        Some(tokens as f64 + 1.0 / (2.0 + mean(shares)))
    }
}

fn groups(typing: &Recording, length: usize) -> Option<[Vec<f64>; GROUPS]> {
    let timings = Timings::aligned(typing, length)?;
    let presses = |codes: &[KeyCode]| {
        let strokes = typing.keystrokes.iter();
        vec![
            strokes
                .filter(|s| codes.contains(&KeyCode(s.key.0)))
                .count() as f64,
        ]
    };
    let mut key_types = vec![0.0; 3];
    (timings.keys.iter()).for_each(|&key| key_types[key_type(key)] += 1.0);
    Some([
        timings.series(Timing::Hold),
        timings.series(Timing::UpDown),
        timings.series(Timing::UpUp),
        vec![timings.ups[length - 1]],
        key_types,
        presses(&[KeyCode::KEY_CAPSLOCK]),
        presses(&[KeyCode::KEY_LEFTSHIFT, KeyCode::KEY_RIGHTSHIFT]),
        presses(&[KeyCode::KEY_BACKSPACE]),
    ])
}

/// A digit of the top row, a key of the keypad, or any other.
fn key_type(key: Key) -> usize {
    match (KeyCode::KEY_1.0..=KeyCode::KEY_0.0).contains(&key.0) {
        true => 0,
        false if !key.keypad_characters().is_empty() => 1,
        false => 2,
    }
}
