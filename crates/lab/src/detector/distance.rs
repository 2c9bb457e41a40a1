//! The distance detectors of Killourhy and Maxion (DSN 2009), each as a mean over features.

use anyhow::Result;
use nalgebra::{DMatrix, DVector};

use super::points::{Points, squared_norms};
use super::vector::{Shape, each_column};
use super::{Detector, Enrolment, Model, enrol_each, ensure_passwords};
use crate::dataset::Recording;

/// In seconds. A timing that never varied during enrolment would else be divided by zero.
pub(super) const LEAST_SPREAD: f64 = 1e-4;

const OUTLIER_DEVIATIONS: f64 = 1.96;

#[derive(Clone, Copy)]
pub enum Distance {
    ScaledManhattan,
    Manhattan,
    Euclidean,
    Mahalanobis,
    NearestMahalanobis,
    OutlierCount,
}

impl Detector for Distance {
    fn enrol(&self, enrolments: &[Enrolment]) -> Result<Vec<Box<dyn Model>>> {
        if matches!(self, Self::Mahalanobis | Self::NearestMahalanobis) {
            ensure_passwords(enrolments)?;
        }
        enrol_each(enrolments, |typings| {
            let (shape, enrolled) = Shape::of(typings)?;
            let mean = enrolled.column_mean();
            let sums = self.sums_over_features(departures(enrolled, &mean));
            Some(Template { shape, mean, sums })
        })
    }
}

/// From a column for each probe's departure from the mean, to their distances.
type Sums = Box<dyn Fn(DMatrix<f64>) -> Vec<f64> + Send + Sync>;

struct Template {
    shape: Shape,
    mean: DVector<f64>,
    sums: Sums,
}

impl Model for Template {
    fn compare(&self, probe: &Recording) -> Option<f64> {
        self.compare_all(&[probe])[0]
    }

    fn compare_all(&self, probes: &[&Recording]) -> Vec<Option<f64>> {
        self.shape.compare_all(probes, |probes| {
            let sums = (self.sums)(departures(probes, &self.mean)).into_iter();
            sums.map(|sum| -sum / self.mean.len() as f64).collect()
        })
    }
}

impl Distance {
    /// `enrolled` has a column for each typing's departure from the mean.
    fn sums_over_features(self, enrolled: DMatrix<f64>) -> Sums {
        let freedom = (enrolled.ncols() - 1).max(1) as f64;
        match self {
            Self::Manhattan => {
                Box::new(|probes| each_column(&probes, |p| p.iter().map(|d| d.abs()).sum()))
            }
            Self::Euclidean => Box::new(|probes| squared_norms(&probes)),
            Self::ScaledManhattan => {
                let spread = enrolled.abs().column_mean().map(|s| s.max(LEAST_SPREAD));
                sums_against(spread, |departure, spread| departure / spread)
            }
            Self::OutlierCount => {
                let variance = enrolled.map(|d| d * d).column_sum() / freedom;
                let limit = variance.map(|v| OUTLIER_DEVIATIONS * v.sqrt().max(LEAST_SPREAD));
                sums_against(limit, |departure, limit| f64::from(departure > limit))
            }
            Self::Mahalanobis => {
                let whiten = whitening(&enrolled, freedom);
                Box::new(move |probes| squared_norms(&(&whiten * probes)))
            }
            Self::NearestMahalanobis => {
                let whiten = whitening(&enrolled, freedom);
                let neighbours = Points::new(&(&whiten * enrolled));
                Box::new(move |probes| {
                    let distances = neighbours.squared_distances(&(&whiten * probes));
                    each_column(&distances, least)
                })
            }
        }
    }
}

pub(super) fn departures(mut typings: DMatrix<f64>, mean: &DVector<f64>) -> DMatrix<f64> {
    typings.column_iter_mut().for_each(|mut c| c -= mean);
    typings
}

/// Of a `term` in each departure's size and its feature's measure.
fn sums_against(
    measures: DVector<f64>,
    term: impl Fn(f64, f64) -> f64 + Send + Sync + 'static,
) -> Sums {
    Box::new(move |probes| {
        each_column(&probes, |probe| {
            let features = probe.iter().zip(measures.as_slice());
            features.map(|(d, &measure)| term(d.abs(), measure)).sum()
        })
    })
}

/// In four lanes, since one chain of comparisons takes longer than the distances do.
fn least(values: &[f64]) -> f64 {
    let (fours, rest) = values.as_chunks::<4>();
    let lanes = fours.iter().fold([f64::INFINITY; 4], |least, four| {
        std::array::from_fn(|at| {
            if four[at] < least[at] {
                four[at]
            } else {
                least[at]
            }
        })
    });
    lanes
        .iter()
        .chain(rest)
        .fold(f64::INFINITY, |a, &b| a.min(b))
}

/// A root of the covariance's pseudo-inverse. It has no true one: down-down is hold plus up-down.
fn whitening(departures: &DMatrix<f64>, freedom: f64) -> DMatrix<f64> {
    let eigen = (departures * departures.transpose() / freedom).symmetric_eigen();
    let weigh = |variance: f64| match variance > LEAST_SPREAD.powi(2) {
        true => variance.sqrt().recip(),
        false => 0.0,
    };
    DMatrix::from_diagonal(&eigen.eigenvalues.map(weigh)) * eigen.eigenvectors.transpose()
}
