//! A one-class support vector machine with a Gaussian kernel, on the baselines' vectors as z-scores.

use anyhow::Result;
use linfa::Dataset;
use linfa::prelude::{Fit, Pr};
use linfa_svm::Svm;
use nalgebra::{DMatrix, DVector};
use ndarray::{Array1, Array2};

use super::latest;
use crate::dataset::Recording;
use crate::detector::distance::{LEAST_SPREAD, departures};
use crate::detector::points::Points;
use crate::detector::vector::{Shape, each_column};
use crate::detector::{Detector, Enrolment, Model, enrol_each};

/// The share of the enrolled typings that may lie outside the boundary.
const NU: f64 = 0.5;
const TOLERANCE: f64 = 1e-3;

/// The solver holds a kernel value for every pair.
const MAX_TYPINGS: usize = 2000;

pub struct OneClass;

impl Detector for OneClass {
    fn enrol(&self, enrolments: &[Enrolment]) -> Result<Vec<Box<dyn Model>>> {
        enrol_each(enrolments, |typings| {
            Boundary::around(latest(typings, MAX_TYPINGS))
        })
    }
}

struct Boundary {
    shape: Shape,
    mean: DVector<f64>,
    deviation: DVector<f64>,
    support: Points,
    /// Scaled so that the kernels sum to one on the boundary.
    weights: Vec<f64>,
}

impl Boundary {
    fn around(typings: &[&Recording]) -> Option<Self> {
        let (shape, enrolled) = Shape::of(typings)?;
        let (features, count) = enrolled.shape();
        let mean = enrolled.column_mean();
        let deviation = (enrolled.column_variance()).map(|v| v.sqrt().max(LEAST_SPREAD));
        let enrolled = z_scores(enrolled, &mean, &deviation);
        let rows = Array2::from_shape_vec((count, features), enrolled.as_slice().to_vec()).ok()?;
        let machine: Svm<f64, bool> = Svm::<f64, Pr>::params()
            .nu_weight(NU)
            .eps(TOLERANCE)
            .gaussian_kernel(features as f64)
            .fit(&Dataset::new(rows, Array1::from_elem(count, ())))
            .ok()?;
        let supporting: Vec<_> = (0..count).filter(|&i| machine.alpha[i] > 0.0).collect();
        Some(Self {
            shape,
            mean,
            deviation,
            support: Points::new(&enrolled.select_columns(&supporting)),
            weights: (supporting.iter().map(|&i| machine.alpha[i] / machine.rho)).collect(),
        })
    }
}

impl Model for Boundary {
    fn compare(&self, probe: &Recording) -> Option<f64> {
        self.compare_all(&[probe])[0]
    }

    /// Zero on the boundary. The logarithm keeps far probes apart, whose kernels are all tiny.
    fn compare_all(&self, probes: &[&Recording]) -> Vec<Option<f64>> {
        let gamma = 1.0 / self.mean.len() as f64;
        self.shape.compare_all(probes, |probes| {
            let probes = z_scores(probes, &self.mean, &self.deviation);
            each_column(&self.support.squared_distances(&probes), |distances| {
                let kernels = distances.iter().map(|distance| (-gamma * distance).exp());
                let sum: f64 = kernels.zip(&self.weights).map(|(k, w)| k * w).sum();
                sum.max(f64::MIN_POSITIVE).ln()
            })
        })
    }
}

fn z_scores(typings: DMatrix<f64>, mean: &DVector<f64>, deviation: &DVector<f64>) -> DMatrix<f64> {
    let mut typings = departures(typings, mean);
    (typings.column_iter_mut()).for_each(|mut typing| typing.component_div_assign(deviation));
    typings
}
