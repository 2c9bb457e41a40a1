//! A one-class support vector machine with a Gaussian kernel, on the baselines' vectors as z-scores.

use anyhow::Result;
use linfa::Dataset;
use linfa::prelude::{Fit, Pr};
use linfa_svm::Svm;
use nalgebra::{DMatrix, DVector};
use ndarray::{Array1, Array2};

use super::latest;
use crate::dataset::Recording;
use crate::detector::distance::LEAST_SPREAD;
use crate::detector::vector::Shape;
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
    /// A column for each support vector.
    support: DMatrix<f64>,
    squared_norms: Vec<f64>,
    /// Scaled so that the kernels sum to one on the boundary.
    weights: Vec<f64>,
}

impl Boundary {
    fn around(typings: &[&Recording]) -> Option<Self> {
        let (shape, mut enrolled) = Shape::of(typings)?;
        let (features, count) = enrolled.shape();
        let mean = enrolled.column_mean();
        let deviation = (enrolled.column_variance()).map(|v| v.sqrt().max(LEAST_SPREAD));
        for mut typing in enrolled.column_iter_mut() {
            typing -= &mean;
            typing.component_div_assign(&deviation);
        }
        let rows = Array2::from_shape_vec((count, features), enrolled.as_slice().to_vec()).ok()?;
        let machine: Svm<f64, bool> = Svm::<f64, Pr>::params()
            .nu_weight(NU)
            .eps(TOLERANCE)
            .gaussian_kernel(features as f64)
            .fit(&Dataset::new(rows, Array1::from_elem(count, ())))
            .ok()?;
        let supporting: Vec<_> = (0..count).filter(|&i| machine.alpha[i] > 0.0).collect();
        let support = enrolled.select_columns(&supporting);
        Some(Self {
            shape,
            mean,
            deviation,
            squared_norms: support.column_iter().map(|s| s.norm_squared()).collect(),
            support,
            weights: (supporting.iter().map(|&i| machine.alpha[i] / machine.rho)).collect(),
        })
    }
}

impl Model for Boundary {
    /// Zero on the boundary. The logarithm keeps far probes apart, whose kernels are all tiny.
    fn compare(&self, probe: &Recording) -> Option<f64> {
        let probe = (self.shape.vector(probe)? - &self.mean).component_div(&self.deviation);
        let (products, norm) = (self.support.tr_mul(&probe), probe.norm_squared());
        let gamma = 1.0 / probe.len() as f64;
        let kernels = (products.iter().zip(&self.squared_norms))
            .map(|(product, support)| (gamma * (2.0 * product - support - norm)).exp());
        let sum: f64 = kernels.zip(&self.weights).map(|(k, w)| k * w).sum();
        Some(sum.max(f64::MIN_POSITIVE).ln())
    }
}
