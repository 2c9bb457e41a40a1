//! An analytic network process: features are ranked by how well they tell the owner, and pass
//! their weight on to the features that tell something else.

use nalgebra::{DMatrix, DVector};

use super::machine::Examples;

/// The share of its weight that a feature hands back to the goal at each step.
const TO_GOAL: f32 = 0.5;

/// Each step halves the distance to the limit.
const STEPS: usize = 20;

/// Keeps every ratio finite, and every feature's priority above zero.
const SMALL: f32 = 0.01;

/// The limit of the supermatrix's powers. They sum to one.
pub fn priorities(examples: &Examples) -> DVector<f32> {
    let owner = examples.inputs.columns(0, examples.owners);
    let strangers = examples.inputs.columns_range(examples.owners..);
    let gaps = (owner.column_mean() - strangers.column_mean()).abs();
    let spreads = owner.column_variance() + strangers.column_variance();
    // Comparing pairs by the ratio of their merits is consistent, so the merits are its eigenvector.
    let merits = gaps.zip_map(&spreads, |gap, spread| {
        gap / (spread + SMALL).sqrt() + SMALL
    });
    let from_goal = &merits / merits.sum();

    let mut supermatrix = correlations(&examples.inputs);
    for mut column in supermatrix.column_iter_mut() {
        let mut to_others = column.zip_map(&merits, |r, merit| merit * (1.0 + SMALL - r.abs()));
        to_others /= to_others.sum();
        column.copy_from(&to_others.lerp(&from_goal, TO_GOAL));
    }
    (0..STEPS).fold(from_goal, |priorities, _| &supermatrix * priorities)
}

fn correlations(inputs: &DMatrix<f32>) -> DMatrix<f32> {
    let mut features = inputs.transpose();
    for mut feature in features.column_iter_mut() {
        feature.add_scalar_mut(-feature.mean());
        feature.try_normalize_mut(SMALL);
    }
    features.transpose() * features
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_feature_counts_for_less_beside_its_copy_and_for_little_if_it_tells_nothing() {
        let copied = [1.5, 1.5, 0.5, 0.5, -0.5, -0.5, -1.5, -1.5];
        let as_good = [1.5, 0.5, 1.5, 0.5, -0.5, -1.5, -0.5, -1.5];
        let useless = [1.0, -1.0, -1.0, 1.0, 1.0, -1.0, -1.0, 1.0];
        let inputs = DMatrix::from_row_slice(4, 8, &[copied, copied, as_good, useless].concat());
        let p = priorities(&Examples { inputs, owners: 4 });
        assert!((p.sum() - 1.0).abs() < 1e-5 && (p[0] - p[1]).abs() < 1e-6);
        assert!(p[2] > 1.2 * p[0] && p[3] < 0.1 * p[0], "{p}");
    }
}
