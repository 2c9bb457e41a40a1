//! Hieb and Pharas: one back-propagation network for everybody, with an output for each user.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use candle_core::{Device, Tensor, Var};
use candle_nn::ops::sigmoid;
use candle_nn::{AdamW, Optimizer};
use fastrand::Rng;

use super::ensure_company;
use super::norm::Norms;
use super::timings::{Timing, Timings};
use crate::dataset::Recording;
use crate::detector::{Detector, Enrolment, Model};

const INPUTS: usize = 50;

/// Every typing has a target for every user.
const MOST_USERS: usize = 1000;

const LEARNING_RATE: f64 = 0.01;

/// Many users never reach the training error that a few do.
const MOST_STEPS: usize = 1000;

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

/// The outputs that decide a claim to be one user, before their sigmoids.
#[derive(Clone, Copy, Debug)]
pub struct Claim {
    pub own: f32,
    pub best_rival: f32,
}

impl Claim {
    pub fn is_accepted(self, alpha: f64) -> bool {
        let is_above = |logit: f32| 1.0 / (1.0 + f64::from(-logit).exp()) > alpha;
        is_above(self.own) && !is_above(self.best_rival)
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
        ensure!(
            enrolments.len() <= MOST_USERS,
            "this method takes {MOST_USERS} subjects at most"
        );
        let (mut lengths, mut typings, mut users) = (Vec::new(), Vec::new(), Vec::new());
        for (user, enrolment) in enrolments.iter().enumerate() {
            let (length, usual) = Timings::usual(enrolment).context("a subject has no timings")?;
            lengths.push(length);
            typings.extend(usual.iter().map(latencies));
            users.resize(typings.len(), user);
        }
        let norms = Norms::of(&typings);
        let inputs = inputs(&norms, &typings)?;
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
        let mut optimiser = AdamW::new_lr(variables.to_vec(), LEARNING_RATE)?;
        for _ in 0..MOST_STEPS {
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
    /// `None` for a probe that is not as long as that user's password.
    pub fn claims(&self, user: usize, probes: &[&Recording]) -> Vec<Option<Claim>> {
        let aligned = probes
            .iter()
            .map(|p| Timings::aligned(p, self.lengths[user]));
        let aligned: Vec<_> = aligned.map(|timings| Some(latencies(&timings?))).collect();
        let typings: Vec<_> = aligned.iter().flatten().cloned().collect();
        let rows = || logits(&self.layers, &inputs(&self.norms, &typings)?)?.to_vec2::<f32>();
        let mut rows = match typings.is_empty() {
            true => Vec::new().into_iter(),
            false => rows().expect("the layers fit these inputs").into_iter(),
        };
        let claim = |probe: Option<_>| {
            let mut logits = probe.and_then(|_| rows.next())?;
            Some(Claim {
                own: logits.swap_remove(user),
                best_rival: logits.into_iter().fold(f32::MIN, f32::max),
            })
        };
        aligned.into_iter().map(claim).collect()
    }
}

struct Output(Arc<Network>, usize);

impl Model for Output {
    fn compare(&self, probe: &Recording) -> Option<f64> {
        self.compare_all(&[probe])[0]
    }

    /// Positive exactly where some α accepts the claim.
    fn compare_all(&self, probes: &[&Recording]) -> Vec<Option<f64>> {
        let lead = |claim: Option<Claim>| claim.map(|c| (c.own - c.best_rival).into());
        self.0
            .claims(self.1, probes)
            .into_iter()
            .map(lead)
            .collect()
    }
}

fn inputs(norms: &Norms, typings: &[Vec<f64>]) -> candle_core::Result<Tensor> {
    let z_scores = typings.iter().flat_map(|t| norms.bounded_z_scores(t));
    Tensor::from_iter(z_scores, &Device::Cpu)?.reshape((typings.len(), INPUTS))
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
        // An output is 0.75 at ln 3, which is 1.099.
        assert!(accepts(1.11, 1.09));
        assert!(!accepts(1.09, -5.0));
        assert!(!accepts(9.0, 1.11));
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
