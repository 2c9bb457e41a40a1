//! Hieb and Pharas: one back-propagation network for everybody, with an output for each user.

use std::sync::Arc;

use anyhow::{Context, Result};
use candle_core::{Device, Tensor, Var};
use candle_nn::ops::sigmoid;
use candle_nn::{AdamW, Optimizer};
use fastrand::Rng;

use super::ensure_company;
use super::norm::Norms;
use super::timings::{Timing, Timings};
use crate::dataset::Recording;
use crate::detector::{Detector, Enrolment, Model};
use crate::tune;

const INPUTS: usize = 50;

/// A larger training set is sampled, so that a step takes no longer for it.
const BATCH: usize = 128;
const SEED: u64 = 1;

#[derive(Clone, Copy)]
pub struct Plan {
    pub hidden: usize,
    /// Training stops here: at half the squared error of the outputs, as a mean over typings.
    pub error: f32,
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            hidden: 24,
            error: 0.0005,
        }
    }
}

pub struct Network {
    /// Of each user's password.
    lengths: Vec<usize>,
    norms: Norms,
    /// Each has its biases in its last row.
    layers: [Tensor; 2],
}

/// The outputs that decide a claim to be one user.
#[derive(Clone, Copy, Debug)]
pub struct Claim {
    pub own: f64,
    pub best_rival: f64,
}

impl Claim {
    pub fn is_accepted(self, alpha: f64) -> bool {
        self.own > alpha && self.best_rival <= alpha
    }
}

impl Detector for Plan {
    fn enrol(&self, enrolments: &[Enrolment]) -> Result<Vec<Box<dyn Model>>> {
        let network = Arc::new(self.train(enrolments)?);
        let model = |user| Box::new(Output(network.clone(), user)) as Box<dyn Model>;
        Ok((0..enrolments.len()).map(model).collect())
    }

    fn trains_on_others(&self) -> bool {
        true
    }
}

impl Plan {
    pub fn train(self, enrolments: &[Enrolment]) -> Result<Network> {
        ensure_company(enrolments)?;
        let (mut lengths, mut typings, mut users) = (Vec::new(), Vec::new(), Vec::new());
        for (user, enrolment) in enrolments.iter().enumerate() {
            let (length, usual) = Timings::usual(enrolment).context("a subject has no timings")?;
            lengths.push(length);
            typings.extend(usual.iter().map(latencies));
            users.resize(typings.len(), user);
        }
        let norms = Norms::of(&typings);
        let inputs = typings.iter().flat_map(|t| norms.bounded_z_scores(t));
        let inputs = Tensor::from_iter(inputs, &Device::Cpu)?.reshape(((), INPUTS))?;
        let one_hot = |&user: &usize| (0..lengths.len()).map(move |u| f32::from(u == user));
        let targets = Tensor::from_iter(users.iter().flat_map(one_hot), &Device::Cpu)?;
        let layers = self.descend(&inputs, &targets.reshape(((), lengths.len()))?)?;
        Ok(Network {
            lengths,
            norms,
            layers,
        })
    }

    fn descend(self, inputs: &Tensor, targets: &Tensor) -> Result<[Tensor; 2]> {
        let (count, users) = targets.dims2()?;
        let mut rng = Rng::with_seed(SEED);
        let mut layer = |from: usize, to: usize| {
            let weight = |_| (2.0 * rng.f32() - 1.0) / (from as f32).sqrt();
            let weights = (0..(from + 1) * to).map(weight).collect();
            Var::from_vec(weights, (from + 1, to), &Device::Cpu)
        };
        let variables = [layer(INPUTS, self.hidden)?, layer(self.hidden, users)?];
        let layers = variables.each_ref().map(|v| v.as_tensor().clone());
        let mut optimiser = AdamW::new_lr(variables.to_vec(), tune!("RATE", 0.02))?;
        for _ in 0..tune!("STEPS", 1000) as usize {
            let rows: Vec<_> = match count > BATCH {
                true => (0..BATCH).map(|_| rng.u32(..count as u32)).collect(),
                false => (0..count as u32).collect(),
            };
            let size = rows.len() as f32;
            let rows = Tensor::new(rows, &Device::Cpu)?;
            let logits = logits(&layers, &inputs.index_select(&rows, 0)?)?;
            let misses = (sigmoid(&logits.detach())? - targets.index_select(&rows, 0)?)?;
            if misses.sqr()?.sum_all()?.to_scalar::<f32>()? / (2.0 * size) < self.error {
                break;
            }
            // This has the gradient of the cross-entropy, which does not vanish where a unit is
            // saturated and wrong.
            optimiser.backward_step(&(logits * misses)?.sum_all()?)?;
        }
        Ok(layers.map(|layer| layer.detach()))
    }
}

impl Network {
    /// `None` if the probe is not as long as that user's password.
    pub fn claim(&self, user: usize, probe: &Recording) -> Option<Claim> {
        let latencies = latencies(&Timings::aligned(probe, self.lengths[user])?);
        let logits = || {
            let inputs = Tensor::from_iter(self.norms.bounded_z_scores(&latencies), &Device::Cpu)?;
            logits(&self.layers, &inputs.unsqueeze(0)?)?
                .squeeze(0)?
                .to_vec1::<f32>()
        };
        let mut logits = logits().expect("the layers were built for inputs of this size");
        // In double precision, where confident outputs stay apart.
        let output = |logit: f32| 1.0 / (1.0 + f64::from(-logit).exp());
        Some(Claim {
            own: output(logits.swap_remove(user)),
            best_rival: logits.into_iter().map(output).fold(0.0, f64::max),
        })
    }
}

struct Output(Arc<Network>, usize);

impl Model for Output {
    /// The range of α that accepts the claim. It is negative where there is none.
    fn compare(&self, probe: &Recording) -> Option<f64> {
        let claim = self.0.claim(self.1, probe)?;
        Some(claim.own - claim.best_rival)
    }
}

/// Holds and flights in turn, padded with zeros.
fn latencies(timings: &Timings) -> Vec<f64> {
    let flights = timings.series(Timing::UpDown).into_iter().chain([0.0]);
    let pairs = timings.series(Timing::Hold).into_iter().zip(flights);
    let mut latencies: Vec<_> = pairs.flat_map(<[f64; 2]>::from).collect();
    latencies.resize(INPUTS, 0.0);
    latencies
}

fn logits([first, second]: &[Tensor; 2], inputs: &Tensor) -> candle_core::Result<Tensor> {
    let ones = Tensor::ones((inputs.dim(0)?, 1), inputs.dtype(), &Device::Cpu)?;
    let hidden = Tensor::cat(&[inputs, &ones], 1)?.matmul(first)?.tanh()?;
    Tensor::cat(&[&hidden, &ones], 1)?.matmul(second)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_claim_needs_its_own_output_above_alpha_and_no_other() {
        let accepts = |own, best_rival| Claim { own, best_rival }.is_accepted(0.75);
        assert!(accepts(0.8, 0.7));
        assert!(!accepts(0.7, 0.1));
        assert!(!accepts(0.99, 0.8));
    }

    #[test]
    fn latencies_are_holds_and_flights_in_turn_and_then_zeros() {
        let timings = Timings {
            keys: Vec::new(),
            downs: vec![0.0, 0.75],
            ups: vec![0.25, 0.875],
        };
        assert_eq!(latencies(&timings)[..3], [0.25, 0.5, 0.125]);
        assert_eq!(latencies(&timings)[3..], [0.0; 47]);
    }
}
