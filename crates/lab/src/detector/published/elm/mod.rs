//! Shanmugapriya and Padmavathi: an extreme learning machine that tells the owner from everybody
//! else, on features that a wrapper chooses and an analytic network process weighs.

mod anp;
mod force;
mod machine;
mod search;

use anyhow::Result;
use fastrand::Rng;
use nalgebra::{DMatrix, DVector};

use super::norm::Norms;
use super::timings::{Timing, Timings, fitted};
use super::{ensure_company, evenly, latest};
use crate::dataset::Recording;
use crate::detector::{Detector, Enrolment, Model, enrol_each, ensure_passwords};
use machine::{Examples, Machine};

const OWN_TYPINGS: usize = 200;
const STRANGERS_TYPINGS: usize = 400;
const UNITS: usize = 100;

/// The search fits a hundred machines, so they are smaller, and see so many typings of each side.
const SEARCH_TYPINGS: usize = 48;
const SEARCH_UNITS: usize = 24;

/// What keeping every feature adds to a subset's error.
const PRICE_OF_FEATURES: f32 = 0.02;

const SEED: u64 = 1;

#[derive(Clone, Copy)]
pub enum Wrapper {
    Genetic,
    AntColony,
}

pub struct Classifier {
    length: usize,
    norms: Norms,
    /// Zero for a feature that was not chosen.
    gains: DVector<f32>,
    machine: Machine,
}

impl Detector for Wrapper {
    fn enrol(&self, enrolments: &[Enrolment]) -> Result<Vec<Box<dyn Model>>> {
        ensure_company(enrolments)?;
        ensure_passwords(enrolments)?;
        enrol_each(enrolments, |own| self.train(own, enrolments))
    }

    fn trains_on_others(&self) -> bool {
        true
    }
}

impl Wrapper {
    pub fn train(self, own: &[&Recording], everybody: &[Enrolment]) -> Option<Classifier> {
        let (length, owner) = Timings::usual(latest(own, OWN_TYPINGS))?;
        let others =
            (everybody.iter()).filter(|e| e.first().is_some_and(|t| t.subject != own[0].subject));
        let others: Vec<_> = others.flatten().collect();
        let strangers =
            evenly(others.len(), STRANGERS_TYPINGS).filter_map(|i| Timings::of(others[i]));
        let vectors = owner.iter().map(|timings| features(timings, length));
        let vectors: Vec<_> = vectors
            .chain(strangers.map(|t| features(&t, length)))
            .collect();
        let norms = Norms::of(&vectors);
        let inputs = vectors.iter().flat_map(|v| norms.bounded_z_scores(v));
        let examples = Examples {
            inputs: DMatrix::from_iterator(norms.0.len(), vectors.len(), inputs),
            owners: owner.len(),
        };
        let mut rng = Rng::with_seed(SEED);
        let gains = self.choose(&examples, &mut rng);
        let mut machine = Machine::random(gains.len(), UNITS, &mut rng);
        machine.fit(&examples, &gains)?;
        Some(Classifier {
            length,
            norms,
            gains,
            machine,
        })
    }

    fn choose(self, examples: &Examples, rng: &mut Rng) -> DVector<f32> {
        let priorities = anp::priorities(examples);
        let gains = |chosen: &[bool]| {
            let kept = priorities.map_with_location(|i, _, p| p * f32::from(chosen[i]));
            let total = kept.sum().max(f32::MIN_POSITIVE);
            kept.map(|priority| (priority / total).sqrt())
        };
        let sample = examples.thinned(SEARCH_TYPINGS);
        let mut machine = Machine::random(priorities.len(), SEARCH_UNITS, rng);
        let cost = |chosen: &[bool]| {
            let share = chosen.iter().filter(|c| **c).count() as f32 / chosen.len() as f32;
            let error = machine.fit(&sample, &gains(chosen));
            error.unwrap_or(f32::INFINITY) + PRICE_OF_FEATURES * share
        };
        gains(&match self {
            Self::Genetic => search::genetic(priorities.len(), cost, rng),
            Self::AntColony => search::ant_colony(priorities.as_slice(), cost, rng),
        })
    }
}

impl Classifier {
    /// How many features were chosen, and out of how many.
    pub fn chosen(&self) -> (usize, usize) {
        let chosen = self.gains.iter().filter(|gain| **gain > 0.0);
        (chosen.count(), self.gains.len())
    }
}

impl Model for Classifier {
    fn compare(&self, probe: &Recording) -> Option<f64> {
        let vector = features(&Timings::aligned(probe, self.length)?, self.length);
        let inputs = DMatrix::from_iterator(vector.len(), 1, self.norms.bounded_z_scores(&vector));
        Some(self.machine.outputs(&inputs, &self.gains)[0].into())
    }
}

fn features(timings: &Timings, length: usize) -> Vec<f64> {
    let mut features = timings.vector(&Timing::ALL, length);
    features.extend(fitted(force::virtual_key_forces(timings), length - 1));
    features
}
