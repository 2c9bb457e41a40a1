//! Means and standard deviations, to take z-scores by.

use super::mean;

/// In seconds, for a timing. A few typings on a coarse keyboard may not vary at all.
const LEAST_DEVIATION: f64 = 0.005;

/// In deviations. Timings have long tails, so most values lie well within it.
const FARTHEST: f64 = 1.0;

#[derive(Clone, Copy)]
pub struct Norm {
    pub mean: f64,
    pub deviation: f64,
}

/// A norm for each feature of a vector.
pub struct Norms(pub Vec<Norm>);

impl Norm {
    pub fn of(values: impl Iterator<Item = f64> + Clone) -> Self {
        let mean = mean(values.clone());
        let freedom = values.clone().count().max(2) - 1;
        let squares: f64 = values.map(|value| (value - mean).powi(2)).sum();
        Self {
            mean,
            deviation: (squares / freedom as f64).sqrt().max(LEAST_DEVIATION),
        }
    }
}

impl Norms {
    /// The vectors are equally long.
    pub fn of<V: AsRef<[f64]>>(vectors: &[V]) -> Self {
        let features = vectors.first().map_or(0, |first| first.as_ref().len());
        let norm = |feature| Norm::of(vectors.iter().map(move |v| v.as_ref()[feature]));
        Self((0..features).map(norm).collect())
    }

    pub fn z_scores(&self, vector: &[f64]) -> impl Iterator<Item = f64> {
        let z_score = |(value, norm): (&f64, &Norm)| (value - norm.mean) / norm.deviation;
        vector.iter().zip(&self.0).map(z_score)
    }

    /// For a classifier's inputs, where one hesitation would else outweigh all the other features.
    pub fn bounded_z_scores(&self, vector: &[f64]) -> impl Iterator<Item = f32> {
        (self.z_scores(vector)).map(|z| z.clamp(-FARTHEST, FARTHEST) as f32)
    }
}
