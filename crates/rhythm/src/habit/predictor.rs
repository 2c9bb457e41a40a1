//! Predicts a flight's departure from its median by a cubic in the departure before.

use std::array::from_fn;

use serde::{Deserialize, Serialize};

const TERMS: usize = 4;

/// Departures are in this many seconds, and at most [`FARTHEST`] of them: the cube of one
/// hesitation would else outweigh years of typing.
const UNIT: f32 = 0.1;
const FARTHEST: f32 = 3.0;

/// Added to the diagonal of the normal equations, so that the first few typings have a solution.
const RIDGE: f32 = 1.0;

/// Recursive least squares. After every step the weights are those that the (ridge) pseudo-inverse
/// of all steps so far would give, at the cost of one Schur complement.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Predictor {
    weights: [f32; TERMS],
    /// The lower triangle of the inverse of the normal equations, row by row.
    inverse: [f32; TERMS * (TERMS + 1) / 2],
    previous: f32,
}

opaque_debug!(Predictor);

/// What one more flight did to a predictor.
pub struct Step {
    /// In seconds, of the prediction that was made before the flight was known.
    pub error: f32,
    /// The length of the change in the weights.
    pub weight_update: f32,
}

impl Default for Predictor {
    fn default() -> Self {
        let mut inverse = [0.0; _];
        (0..TERMS).for_each(|term| inverse[triangle(term, term)] = 1.0 / RIDGE);
        Self {
            weights: [0.0; TERMS],
            inverse,
            previous: 0.0,
        }
    }
}

impl Predictor {
    /// `departure` is in seconds.
    pub fn add(&mut self, departure: f32) -> Step {
        let actual = (departure / UNIT).clamp(-FARTHEST, FARTHEST);
        let powers = powers(std::mem::replace(&mut self.previous, actual));
        let predicted = dot(self.weights, powers);
        let gain = from_fn(|row| dot(from_fn(|col| self.inverse[triangle(row, col)]), powers));
        let complement = 1.0 + dot(gain, powers).max(0.0);
        let update = gain.map(|gain| gain * (actual - predicted) / complement);
        for row in 0..TERMS {
            self.weights[row] += update[row];
            for col in 0..=row {
                self.inverse[triangle(row, col)] -= gain[row] * gain[col] / complement;
            }
        }
        Step {
            error: (departure - predicted * UNIT).abs(),
            weight_update: dot(update, update).sqrt(),
        }
    }
}

fn powers(x: f32) -> [f32; TERMS] {
    [1.0, x, x * x, x * x * x]
}

fn dot(a: [f32; TERMS], b: [f32; TERMS]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn triangle(row: usize, col: usize) -> usize {
    let (row, col) = (row.max(col), row.min(col));
    row * (row + 1) / 2 + col
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_learns_a_chaotic_cubic_map() {
        let mut predictor = Predictor::default();
        let orbit = std::iter::successors(Some(0.3_f32), |x| Some(2.9 * x - x.powi(3)));
        let errors: Vec<_> = (orbit.take(2000))
            .map(|x| predictor.add(x * UNIT).error)
            .collect();
        assert!(errors[1] > 0.05 && errors[1999] < 0.001);
        for (learnt, truth) in predictor.weights.iter().zip([0.0, 2.9, 0.0, -1.0]) {
            assert!((learnt - truth).abs() < 0.02, "{learnt} for {truth}");
        }
    }

    #[test]
    fn the_weights_solve_the_normal_equations_of_all_steps_so_far() {
        let mut rng = fastrand::Rng::with_seed(1);
        for steps in [2, 30, 30_000] {
            let random = (0..steps).map(|_| 6.0 * rng.f32().powi(4) - 3.0);
            let series: Vec<f32> = std::iter::once(0.0).chain(random).collect();
            let mut predictor = Predictor::default();
            series[1..].iter().for_each(|x| _ = predictor.add(x * UNIT));
            let mut gradient = predictor.weights.map(|weight| RIDGE * weight);
            for pair in series.windows(2) {
                let miss = dot(predictor.weights, powers(pair[0])) - pair[1];
                gradient = from_fn(|term| gradient[term] + miss * powers(pair[0])[term]);
            }
            assert!(
                dot(gradient, gradient).sqrt() < 0.01 * steps as f32,
                "{gradient:?}"
            );
        }
    }
}
