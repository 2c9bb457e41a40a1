//! An owner's values of one group of features, as a centre and the usual distance from it.

use super::mean;
use super::norm::{Norm, Norms};

pub struct Cloud {
    centre: Vec<f64>,
    /// Of each enrolled vector's distance from the centre of the others.
    pub usual: Norm,
}

impl Cloud {
    /// One cloud for each of the `N` groups that every typing has.
    pub fn each<const N: usize>(typings: &[[Vec<f64>; N]]) -> [Self; N] {
        std::array::from_fn(|group| {
            let vectors: Vec<_> = typings.iter().map(|groups| &groups[group]).collect();
            let centre: Vec<_> = Norms::of(&vectors).0.iter().map(|n| n.mean).collect();
            let left_out = vectors.len() as f64 / (vectors.len().max(2) - 1) as f64;
            let usual = Norm::of(vectors.iter().map(|v| left_out * distance(&centre, v)));
            Self { centre, usual }
        })
    }

    pub fn distance(&self, vector: &[f64]) -> f64 {
        distance(&self.centre, vector)
    }
}

/// Euclidean, as a root mean square over the features.
fn distance(a: &[f64], b: &[f64]) -> f64 {
    mean(a.iter().zip(b).map(|(a, b)| (a - b).powi(2))).sqrt()
}
