//! Jenkins, Szu et al.: the warning signs of [`ksd_rhythm::habit`], with nothing else to go by.

use anyhow::Result;
use ksd_rhythm::history::History;
use ksd_rhythm::time::Day;

use crate::dataset::{Recording, usual_length};
use crate::detector::{Detector, Enrolment, Model, enrol_each, shipped};

/// Prediction errors in a row.
const STRIKES: f32 = 5.0;

/// In deviations above the user's usual update.
const BEYOND_NORM: f32 = 3.0;

pub struct Jenkins;

impl Detector for Jenkins {
    fn enrol(&self, enrolments: &[Enrolment]) -> Result<Vec<Box<dyn Model>>> {
        enrol_each(enrolments, |typings| {
            let length = usual_length(typings.iter().copied())?;
            let mut history = History::default();
            for sample in typings.iter().filter_map(|t| shipped::sample(t, length)) {
                history.learn(sample.typing, Day::default());
            }
            Some(Enrolled { length, history })
        })
    }
}

struct Enrolled {
    length: usize,
    history: History,
}

impl Model for Enrolled {
    /// The worst sign as a share of its limit, so the paper's rule objects from -1 down.
    fn compare(&self, probe: &Recording) -> Option<f64> {
        let update = (self.history).update_for(&shipped::sample(probe, self.length)?.typing);
        let strikes = update.errors_in_a_row as f32 / STRIKES;
        let departure = update.moments.max(update.weights) / BEYOND_NORM;
        Some((-strikes.max(departure)).into())
    }
}
