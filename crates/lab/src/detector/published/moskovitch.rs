//! Moskovitch et al.: press durations, the order of key events, relative speed and the use of Shift.

use anyhow::Result;
use evdev::KeyCode;

use super::cloud::Cloud;
use super::mean;
use super::timings::{ROUNDING, Timing, Timings};
use crate::dataset::{Recording, usual_length};
use crate::detector::{Detector, Enrolment, Model, enrol_each};

const METRICS: usize = 4;

/// Added to each metric's usual distance, in its own unit, since that can be zero.
const SLACK: [f64; METRICS] = [0.005, 1.0, 0.05, 0.25];

pub struct Moskovitch;

impl Detector for Moskovitch {
    fn enrol(&self, enrolments: &[Enrolment]) -> Result<Vec<Box<dyn Model>>> {
        enrol_each(enrolments, |typings| {
            let length = usual_length(typings.iter().copied())?;
            let enrolled: Vec<_> = typings.iter().filter_map(|t| metrics(t, length)).collect();
            let clouds = Cloud::each(&enrolled);
            Some(Template { length, clouds })
        })
    }
}

struct Template {
    length: usize,
    clouds: [Cloud; METRICS],
}

impl Model for Template {
    fn compare(&self, probe: &Recording) -> Option<f64> {
        let metrics = metrics(probe, self.length)?;
        let against_usual = |metric: usize| {
            let cloud = &self.clouds[metric];
            cloud.distance(&metrics[metric]) / (cloud.usual.mean + SLACK[metric])
        };
        Some(-mean((0..METRICS).map(against_usual)))
    }
}

fn metrics(typing: &Recording, length: usize) -> Option<[Vec<f64>; METRICS]> {
    let timings = Timings::aligned(typing, length)?;
    let speeds = ranks(&timings.series(Timing::DownDown));
    Some([
        timings.series(Timing::Hold),
        ranks(&[timings.downs, timings.ups].concat()),
        speeds.iter().map(|rank| rank / length as f64).collect(),
        shift_use(typing),
    ])
}

/// How many of the values are smaller than each.
fn ranks(values: &[f64]) -> Vec<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let rank = |value: &f64| sorted.partition_point(|other| *other < value - ROUNDING) as f64;
    values.iter().map(rank).collect()
}

/// A one for each class that the typing shows: left Shift, right Shift, Caps Lock, and a Shift
/// let go before the key after it.
fn shift_use(typing: &Recording) -> Vec<f64> {
    let strokes = &typing.keystrokes;
    let shifts = [KeyCode::KEY_LEFTSHIFT, KeyCode::KEY_RIGHTSHIFT];
    let uses = |code: KeyCode| strokes.iter().any(|stroke| stroke.key.0 == code.0);
    let lets_go_early = (strokes.windows(2))
        .any(|pair| shifts.contains(&KeyCode(pair[0].key.0)) && pair[0].up < pair[1].up);
    let [left, right] = shifts.map(uses);
    let classes = [left, right, uses(KeyCode::KEY_CAPSLOCK), lets_go_early];
    classes.map(f64::from).to_vec()
}
