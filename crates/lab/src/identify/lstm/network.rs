//! LSTM 32, dense 128, dense 32, and one output per typist.
//!
//! A layer is one matrix with its biases in the last column, and a batch has a column per window.
//! Each gate is then a run of whole rows, which candle can cut and join without copying by stride.

use candle_core::{DType, Device, Result, Tensor, Var};
use candle_nn::ops::sigmoid;
use fastrand::Rng;
use nalgebra::DMatrix;

use super::windows::FEATURES;

const UNITS: usize = 32;
const DENSE_UNITS: [usize; 2] = [128, 32];

/// Input, forget, output and candidate, in this order.
const GATES: usize = 4;
const FORGET_GATE: usize = 1;

pub struct Network {
    layers: Vec<Var>,
}

impl Network {
    /// Takes [`size`] weights.
    pub fn new(mut weights: &[f32], outputs: usize) -> Result<Self> {
        let layer = |(rows, columns): (usize, usize)| {
            let own;
            (own, weights) = weights.split_at(rows * columns);
            Var::from_slice(own, (rows, columns), &Device::Cpu)
        };
        let layers = shapes(outputs).map(layer).into_iter();
        Ok(Self {
            layers: layers.collect::<Result<_>>()?,
        })
    }

    pub fn variables(&self) -> Vec<Var> {
        self.layers.clone()
    }

    pub fn weights(&self) -> Result<Vec<f32>> {
        let layers = self.layers.iter().map(|l| l.flatten_all()?.to_vec1());
        Ok(layers.collect::<Result<Vec<_>>>()?.concat())
    }

    /// (windows, typists)
    pub fn logits(&self, events: &[Tensor]) -> Result<Tensor> {
        let windows = events[0].dim(1)?;
        let ones = Tensor::ones((1, windows), DType::F32, &Device::Cpu)?;
        let mut state = Tensor::zeros((UNITS, windows), DType::F32, &Device::Cpu)?;
        let mut cell = state.clone();
        for event in events {
            let sums = self.layers[0].matmul(&Tensor::cat(&[event, &state, &ones], 0)?)?;
            let gates = sigmoid(&sums.narrow(0, 0, 3 * UNITS)?)?;
            let [input, forget, output] = [0, 1, 2].map(|n| gates.narrow(0, n * UNITS, UNITS));
            let candidate = sums.narrow(0, 3 * UNITS, UNITS)?.tanh()?;
            cell = ((forget? * cell)? + (input? * candidate)?)?;
            state = (output? * cell.tanh()?)?;
        }
        let dense = |n: usize, below| self.layers[n].matmul(&Tensor::cat(&[&below, &ones], 0)?);
        let hidden = dense(2, dense(1, state)?.relu()?)?.relu()?;
        dense(3, hidden)?.t()?.contiguous()
    }
}

pub fn size(outputs: usize) -> usize {
    shapes(outputs)
        .iter()
        .map(|(rows, columns)| rows * columns)
        .sum()
}

/// Glorot's uniform weights, an orthogonal recurrence, and biases of zero but for the forget gate's.
/// candle's own generator cannot be seeded on a processor, so they are drawn here.
pub fn first_weights(outputs: usize, rng: &mut Rng) -> Vec<f32> {
    let mut uniform = || 2.0 * rng.f32() - 1.0;
    let glorot = |inputs: usize, outputs: usize| (6.0 / (inputs + outputs) as f32).sqrt();
    let recurrence = DMatrix::from_fn(GATES * UNITS, UNITS, |_, _| uniform())
        .qr()
        .q();
    let mut weights = Vec::new();
    for (index, row) in recurrence.row_iter().enumerate() {
        weights.extend([(); FEATURES].map(|()| uniform() * glorot(FEATURES, GATES * UNITS)));
        weights.extend(row.iter());
        weights.push(f32::from(index / UNITS == FORGET_GATE));
    }
    for &(rows, columns) in &shapes(outputs)[1..] {
        for _ in 0..rows {
            weights.extend((1..columns).map(|_| uniform() * glorot(columns - 1, rows)));
            weights.push(0.0);
        }
    }
    weights
}

fn shapes(outputs: usize) -> [(usize, usize); 4] {
    let [wide, narrow] = DENSE_UNITS;
    [
        (GATES * UNITS, FEATURES + UNITS + 1),
        (wide, UNITS + 1),
        (narrow, wide + 1),
        (outputs, narrow + 1),
    ]
}

#[cfg(test)]
mod tests {
    use candle_nn::{LSTMConfig, RNN, VarBuilder};

    use super::*;

    #[test]
    fn three_typists_take_the_tutorials_number_of_weights() {
        assert_eq!(first_weights(3, &mut Rng::with_seed(1)).len(), 13_059);
        assert_eq!(size(3), 13_059);
    }

    #[test]
    fn it_computes_what_candles_own_lstm_does() -> Result<()> {
        let mut rng = Rng::with_seed(1);
        let mut random = |count| Vec::from_iter((0..count).map(|_| rng.f32() - 0.5));
        let network = Network::new(&random(size(3)), 3)?;
        let events = [(); 10].map(|()| Tensor::from_vec(random(6), (FEATURES, 2), &Device::Cpu));
        let events = events.into_iter().collect::<Result<Vec<_>>>()?;

        let gates = network.layers[0].chunk(GATES, 0)?;
        let gates = Tensor::cat(&[0, 1, 3, 2].map(|gate| &gates[gate]), 0)?;
        let part = |start, columns| gates.narrow(1, start, columns)?.contiguous();
        let biases = part(FEATURES + UNITS, 1)?.flatten_all()?;
        let named = [
            ("weight_ih_l0".into(), part(0, FEATURES)?),
            ("weight_hh_l0".into(), part(FEATURES, UNITS)?),
            ("bias_hh_l0".into(), biases.zeros_like()?),
            ("bias_ih_l0".into(), biases),
        ];
        let named = VarBuilder::from_tensors(named.into(), DType::F32, &Device::Cpu);
        let lstm = candle_nn::lstm(FEATURES, UNITS, LSTMConfig::default(), named)?;
        let states = lstm.seq(
            &Tensor::stack(&events, 0)?
                .permute((2, 0, 1))?
                .contiguous()?,
        )?;
        let mut expected = states[9].h().clone();
        for (depth, layer) in network.layers.iter().enumerate().skip(1) {
            let inputs = expected.dim(1)?;
            let sums = expected.matmul(&layer.narrow(1, 0, inputs)?.contiguous()?.t()?)?;
            let sums = sums.broadcast_add(&layer.narrow(1, inputs, 1)?.t()?)?;
            expected = if depth < 3 { sums.relu()? } else { sums };
        }

        let gap = (network.logits(&events)? - expected)?.abs()?.max_all()?;
        assert!(gap.to_scalar::<f32>()? < 1e-4);
        Ok(())
    }
}
