//! The forward pass. The same small layers serve every position, so any password fits.

use std::array::from_fn;

use wide::f32x4;

use super::inputs::{INPUTS, Inputs};

/// Units in each of the two layers.
pub const WIDTH: usize = 32;

/// The rows of each block of weights, in the order in which a file holds them. A row has
/// [`WIDTH`] little-endian `f32`s.
pub const BLOCKS: [usize; 7] = [
    INPUTS, // The first layer, from a position's inputs,
    1,      // and its bias.
    WIDTH,  // The second, from the position's own first layer,
    WIDTH,  // from that of the position before,
    WIDTH,  // from the mean of all positions',
    1,      // and its bias.
    1,      // The evidence, from the second layer.
];

pub const NETWORK_BYTES: usize = (INPUTS + 3 * WIDTH + 3) * WIDTH * size_of::<f32>();

type Layer = [f32x4; WIDTH / 4];

pub struct Network {
    blocks: [Vec<Layer>; BLOCKS.len()],
}

impl Network {
    pub fn from_bytes(bytes: &[u8; NETWORK_BYTES]) -> Self {
        let words = bytes.as_chunks().0.iter();
        let weights: Vec<f32> = words.copied().map(f32::from_le_bytes).collect();
        let layer = |row: &[f32]| -> Layer { from_fn(|i| f32x4::from_array(row.as_chunks().0[i])) };
        let mut rows = weights.chunks_exact(WIDTH).map(layer);
        let blocks = BLOCKS.map(|count| rows.by_ref().take(count).collect());
        Self { blocks }
    }

    /// One typing's log-likelihood ratio, from the inputs of its positions.
    pub fn score(&self, positions: &[Inputs]) -> f32 {
        let [first, first_bias, own, before, all, second_bias, evidence] = &self.blocks;
        let firsts: Vec<Layer> = (positions.iter())
            .map(|inputs| rectified(weigh(inputs, first, first_bias[0])))
            .collect();
        let count = positions.len().max(1) as f32;
        let mean: Layer = from_fn(|i| firsts.iter().map(|layer| layer[i]).sum::<f32x4>() / count);
        let context = weigh(&mean, all, second_bias[0]);
        let mut total = f32x4::ZERO;
        for (position, layer) in firsts.iter().enumerate() {
            let previous = &firsts[position.saturating_sub(1)];
            let second = rectified(weigh(layer, own, weigh(previous, before, context)));
            total += second
                .iter()
                .zip(evidence[0])
                .map(|(u, w)| *u * w)
                .sum::<f32x4>();
        }
        // A typist's keys are far from independent, so evidence grows with the root of their number.
        total.reduce_add() / count.sqrt()
    }
}

fn weigh(inputs: &[f32x4], weights: &[Layer], mut sums: Layer) -> Layer {
    for (inputs, rows) in inputs.iter().zip(weights.as_chunks::<4>().0) {
        for (input, row) in inputs.to_array().into_iter().zip(rows) {
            let input = f32x4::splat(input);
            for (sum, weight) in sums.iter_mut().zip(row) {
                *sum += input * *weight;
            }
        }
    }
    sums
}

fn rectified(layer: Layer) -> Layer {
    layer.map(|units| units.fast_max(f32x4::ZERO))
}
