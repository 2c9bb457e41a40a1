//! The interface that every verifier is measured through. A new one is a row in [`DETECTORS`],
//! or in that of `published`.

mod distance;
mod points;
#[cfg(feature = "methods")]
pub mod published;
pub mod shipped;
pub mod vector;

use anyhow::{Result, anyhow, ensure};
use clap::builder::PossibleValuesParser;
use rayon::prelude::*;

use crate::dataset::{Recording, Subject, usual_length};
use distance::Distance;
use shipped::Shipped;

/// The name of the verifier that the module uses.
pub const DEFAULT: &str = "default";

/// The score of a probe that cannot be aligned with the enrolled typings. Nothing scores lower.
pub const LOWEST_SCORE: f64 = -1e12;

/// What follows the name of a method that trains on other people's typing, and the note on it.
pub const OTHERS_MARK: &str = "†";
pub const OTHERS_NOTE: &str = "Trains on other people's typing, which a login does not have.";

pub(crate) const NEEDS_A_PASSWORD: &str =
    "the method needs one password typed again and again, and this file holds free text";

/// For the methods that keep a number for every pair of features.
const LONGEST_PASSWORD: usize = 256;

type Row = (&'static str, fn() -> Box<dyn Detector>);

const DETECTORS: [Row; 7] = [
    (DEFAULT, || Box::new(Shipped::default())),
    ("scaled-manhattan", || Box::new(Distance::ScaledManhattan)),
    ("manhattan", || Box::new(Distance::Manhattan)),
    ("euclidean", || Box::new(Distance::Euclidean)),
    ("mahalanobis", || Box::new(Distance::Mahalanobis)),
    ("nn-mahalanobis", || Box::new(Distance::NearestMahalanobis)),
    ("outlier-count", || Box::new(Distance::OutlierCount)),
];

/// What one subject is enrolled on, in time order.
pub type Enrolment<'a> = Vec<&'a Recording>;

pub trait Detector: Sync {
    /// One model for each enrolment, in the same order.
    ///
    /// They come together for the methods that train on other people's typing. Every other method
    /// builds each model from its own enrolment alone.
    fn enrol(&self, enrolments: &[Enrolment]) -> Result<Vec<Box<dyn Model>>>;

    fn trains_on_others(&self) -> bool {
        false
    }

    /// The same method for people who type something else each time, if it can do that.
    fn for_free_text(&self) -> Option<Box<dyn Detector>> {
        None
    }
}

pub trait Model: Send + Sync {
    /// Higher is more like the owner. `None` if the probe cannot be aligned.
    fn compare(&self, probe: &Recording) -> Option<f64>;

    /// For a model that is faster on many probes at once. None of them bears on another's score.
    fn compare_all(&self, probes: &[&Recording]) -> Vec<Option<f64>> {
        probes.iter().map(|probe| self.compare(probe)).collect()
    }

    fn score(&self, probe: &Recording) -> f64 {
        as_score(self.compare(probe))
    }

    fn score_all(&self, probes: &[&Recording]) -> Vec<f64> {
        self.compare_all(probes).into_iter().map(as_score).collect()
    }
}

pub fn names() -> impl Iterator<Item = &'static str> {
    rows().map(|(name, _)| *name)
}

pub fn name_parser() -> PossibleValuesParser {
    PossibleValuesParser::new(names())
}

pub fn named(name: &str) -> Result<Box<dyn Detector>> {
    let found = rows().find(|(known, _)| *known == name);
    let (_, construct) = found.ok_or_else(|| anyhow!("there is no detector named {name:?}"))?;
    Ok(construct())
}

/// Each subject with all of their own typings.
pub fn enrolments(subjects: &[Subject]) -> Vec<Enrolment<'_>> {
    (subjects.iter().map(|s| s.genuine.iter().collect())).collect()
}

pub fn trains_on_others(name: &str) -> bool {
    named(name).is_ok_and(|detector| detector.trains_on_others())
}

/// The name as tables and plots show it.
pub fn marked(name: &str) -> String {
    match trains_on_others(name) {
        true => format!("{name} {OTHERS_MARK}"),
        false => name.to_owned(),
    }
}

fn rows() -> impl Iterator<Item = &'static Row> {
    let rows = DETECTORS.iter();
    #[cfg(feature = "methods")]
    let rows = rows.chain(published::DETECTORS);
    rows
}

pub(crate) fn ensure_passwords(enrolments: &[Enrolment]) -> Result<()> {
    let may_be_long = |t: &&Recording| t.keystrokes.len() > LONGEST_PASSWORD;
    for typings in enrolments.iter().filter(|e| e.iter().any(may_be_long)) {
        ensure!(
            usual_length(typings.iter().copied()) <= Some(LONGEST_PASSWORD),
            "subject {:?} types more than {LONGEST_PASSWORD} keys, which is this method's limit",
            typings[0].subject
        );
    }
    Ok(())
}

fn as_score(comparison: Option<f64>) -> f64 {
    // Adding zero turns -0 into 0.
    comparison.map_or(LOWEST_SCORE, |score| score.max(LOWEST_SCORE) + 0.0)
}

/// [`Detector::enrol`] for a method that builds its models one by one.
fn enrol_each<M: Model + 'static>(
    enrolments: &[Enrolment],
    model_of: impl Fn(&[&Recording]) -> Option<M> + Sync,
) -> Result<Vec<Box<dyn Model>>> {
    let enrol = |typings: &Enrolment| match model_of(typings) {
        Some(model) => Ok(Box::new(model) as Box<dyn Model>),
        None => {
            let subject = typings.first().map_or("", |typing| &typing.subject);
            Err(anyhow!("subject {subject:?} has no timings to enrol on"))
        }
    };
    // In two steps, so that the error is always the first subject's.
    let models: Vec<_> = enrolments.par_iter().map(enrol).collect();
    models.into_iter().collect()
}
