//! The interface that every verifier is measured through. A new one is a row in [`DETECTORS`].

mod distance;
pub mod shipped;
pub mod vector;

use anyhow::{Result, anyhow};
use clap::builder::PossibleValuesParser;

use crate::dataset::Recording;
use distance::Distance;
use shipped::Shipped;

/// The name of the verifier that the module uses.
pub const DEFAULT: &str = "default";

/// The score of a probe that cannot be aligned with the enrolled typings. Nothing scores lower.
pub const LOWEST_SCORE: f64 = -1e12;

type Constructor = fn() -> Box<dyn Detector>;

const DETECTORS: [(&str, Constructor); 7] = [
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

pub trait Detector {
    /// One model for each enrolment, in the same order.
    ///
    /// They come together for the methods that train on other people's typing. Every other method
    /// builds each model from its own enrolment alone.
    fn enrol(&self, enrolments: &[Enrolment]) -> Result<Vec<Box<dyn Model>>>;
}

pub trait Model {
    /// Higher is more like the owner. `None` if the probe cannot be aligned.
    fn compare(&self, probe: &Recording) -> Option<f64>;

    fn score(&self, probe: &Recording) -> f64 {
        // Adding zero turns -0 into 0.
        (self.compare(probe)).map_or(LOWEST_SCORE, |score| score.max(LOWEST_SCORE) + 0.0)
    }
}

pub fn names() -> impl Iterator<Item = &'static str> {
    DETECTORS.iter().map(|(name, _)| *name)
}

pub fn name_parser() -> PossibleValuesParser {
    PossibleValuesParser::new(names())
}

pub fn named(name: &str) -> Result<Box<dyn Detector>> {
    let found = DETECTORS.iter().find(|(known, _)| *known == name);
    let (_, construct) = found.ok_or_else(|| anyhow!("there is no detector named {name:?}"))?;
    Ok(construct())
}

/// [`Detector::enrol`] for a method that needs nobody but the owner.
fn enrol_each<M: Model + 'static>(
    enrolments: &[Enrolment],
    model_of: impl Fn(&[&Recording]) -> Option<M>,
) -> Result<Vec<Box<dyn Model>>> {
    let enrol = |typings: &Enrolment| match model_of(typings) {
        Some(model) => Ok(Box::new(model) as Box<dyn Model>),
        None => {
            let subject = typings.first().map_or("", |typing| &typing.subject);
            Err(anyhow!("subject {subject:?} has no timings to enrol on"))
        }
    };
    enrolments.iter().map(enrol).collect()
}
