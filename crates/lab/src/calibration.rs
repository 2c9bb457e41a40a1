//! What each threshold lets in, on subjects who were left out of training.
//!
//! The table in [`ksd_rhythm::evidence`] and the presets are taken from here.

use std::num::NonZeroUsize;
use std::path::Path;

use anyhow::Result;

use crate::dataset::Dataset;
use crate::experiment::Experiment;
use crate::protocol::Protocol;
use crate::weights::Weights;
use crate::{figures, input};

/// The training sets that are long enough for the login protocol.
const SETS: [&str; 5] = [
    "greyc-web",
    "bksd-password-arabic",
    "bksd-password-english",
    "bksd-phrase-arabic",
    "bksd-phrase-english",
];

/// BKSD has no sessions. Its 400 typings are cut into eight.
const SESSION_SIZE: NonZeroUsize = NonZeroUsize::new(50).unwrap();

pub const RATES: [&str; 3] = ["impostor_in", "first_try", "fallback"];

pub struct Calibration {
    sets: Vec<Dataset>,
    weights: Weights,
}

impl Calibration {
    pub fn new(data: &Path, left_out: &Path) -> Result<Self> {
        let read = |name| {
            let set = input::public_set(data, &[name])?;
            Ok(if set.has_impostors() {
                set
            } else {
                set.in_sessions_of(SESSION_SIZE)
            })
        };
        Ok(Self {
            sets: SETS.map(read).into_iter().collect::<Result<_>>()?,
            weights: Weights::left_out(left_out),
        })
    }

    /// The [`RATES`] under the login protocol. Each set has an equal say.
    pub fn at(&self, threshold: f32) -> Result<[f64; RATES.len()]> {
        let experiment = Experiment {
            threshold,
            weights: self.weights.clone(),
            ..Experiment::new(Protocol::Login)
        };
        let mut means = [0.0; RATES.len()];
        for set in &self.sets {
            let figures = figures::summarise(&experiment.run(set.clone())?, 0)?;
            for (mean, name) in means.iter_mut().zip(RATES) {
                *mean += figures::value(&figures, name) / self.sets.len() as f64;
            }
        }
        Ok(means)
    }
}
