//! The distance detectors of Killourhy and Maxion (DSN 2009), each as a mean over features.

use anyhow::Result;
use nalgebra::{DMatrix, DVector};

use super::vector::Shape;
use super::{Detector, Enrolment, Model, enrol_each};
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
        enrol_each(enrolments, |typings| {
            let (shape, mut departures) = Shape::of(typings)?;
            let mean = departures.column_mean();
            departures.column_iter_mut().for_each(|mut c| c -= &mean);
            let sum = self.sum_over_features(departures);
            Some(Template { shape, mean, sum })
        })
    }
}

/// From a probe's departure from the mean to its distance.
type Sum = Box<dyn Fn(DVector<f64>) -> f64 + Send + Sync>;

struct Template {
    shape: Shape,
    mean: DVector<f64>,
    sum: Sum,
}

impl Model for Template {
    fn compare(&self, probe: &Recording) -> Option<f64> {
        let departure = self.shape.vector(probe)? - &self.mean;
        Some(-(self.sum)(departure) / self.mean.len() as f64)
    }
}

impl Distance {
    /// `enrolled` has a column for each typing's departure from the mean.
    fn sum_over_features(self, enrolled: DMatrix<f64>) -> Sum {
        let freedom = (enrolled.ncols() - 1).max(1) as f64;
        match self {
            Self::Manhattan => Box::new(|probe| probe.lp_norm(1)),
            Self::Euclidean => Box::new(|probe| probe.norm_squared()),
            Self::ScaledManhattan => {
                let spread = enrolled.abs().column_mean().map(|s| s.max(LEAST_SPREAD));
                Box::new(move |probe| probe.component_div(&spread).lp_norm(1))
            }
            Self::OutlierCount => {
                let variance = enrolled.map(|d| d * d).column_sum() / freedom;
                let limit = variance.map(|v| OUTLIER_DEVIATIONS * v.sqrt().max(LEAST_SPREAD));
                Box::new(move |probe| {
                    let outliers = probe.iter().zip(&limit).filter(|(d, l)| d.abs() > **l);
                    outliers.count() as f64
                })
            }
            Self::Mahalanobis => {
                let whiten = whitening(&enrolled, freedom);
                Box::new(move |probe| (&whiten * probe).norm_squared())
            }
            Self::NearestMahalanobis => {
                let whiten = whitening(&enrolled, freedom);
                let neighbours = &whiten * enrolled;
                Box::new(move |probe| {
                    let probe = &whiten * probe;
                    let distances = neighbours.column_iter().map(|n| n.metric_distance(&probe));
                    distances.fold(f64::INFINITY, f64::min).powi(2)
                })
            }
        }
    }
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
