//! The LSTM tutorial's identifier, with Keras's defaults where the tutorial names no setting.

pub mod curves;
mod network;
mod windows;

use anyhow::Result;
use candle_core::{DType, Device, Tensor};
use candle_nn::{AdamW, Optimizer, ParamsAdamW, loss, ops};
use fastrand::Rng;
use serde::{Deserialize, Serialize};

use super::Evidence;
use crate::dataset::Recording;
use network::Network;
use windows::{Normaliser, Window};

/// As in the tutorial.
pub const EPOCHS: u32 = 250;

const BATCH: usize = 32;
const ADAM: ParamsAdamW = ParamsAdamW {
    lr: 1e-3,
    beta1: 0.9,
    beta2: 0.999,
    eps: 1e-7,
    weight_decay: 0.0,
};

#[derive(Clone, Copy)]
pub struct Schedule {
    pub epochs: u32,
    pub seed: u64,
}

/// Means over the training windows, each taken just before the step that learnt it.
#[derive(Clone, Copy)]
pub struct Epoch {
    pub loss: f64,
    pub accuracy: f64,
    pub steps: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Lstm {
    delays: Normaliser,
    outputs: usize,
    weights: Vec<f32>,
}

impl Lstm {
    pub(super) fn fit(
        typings: &[&[Recording]],
        schedule: Schedule,
        mut finished: impl FnMut(Epoch),
    ) -> Result<Self> {
        let mut examples = Vec::new();
        for (own, typist) in typings.iter().zip(0_u32..) {
            examples.extend(
                own.iter()
                    .flat_map(windows::of)
                    .map(|window| (window, typist)),
            );
        }
        let delays = Normaliser::fit(examples.iter().map(|(window, _)| window));
        let (mut rng, outputs) = (Rng::with_seed(schedule.seed), typings.len());
        let network = Network::new(&network::first_weights(outputs, &mut rng), outputs)?;
        let mut optimiser = AdamW::new(network.variables(), ADAM)?;
        for _ in 0..schedule.epochs {
            rng.shuffle(&mut examples);
            finished(learn_once(&network, &mut optimiser, &delays, &examples)?);
        }
        Ok(Self {
            delays,
            outputs,
            weights: network.weights()?,
        })
    }

    pub(super) fn is_for(&self, typists: usize) -> bool {
        self.outputs == typists && self.weights.len() == network::size(typists)
    }

    pub(super) fn evidence<'a>(
        &self,
        typings: impl IntoIterator<Item = &'a Recording>,
    ) -> Result<Evidence> {
        let network = Network::new(&self.weights, self.outputs)?;
        let windows: Vec<_> = typings.into_iter().flat_map(windows::of).collect();
        let mut evidence = Vec::new();
        for batch in windows.chunks(BATCH) {
            let logits = network.logits(&self.delays.inputs(batch)?)?;
            evidence.extend(ops::log_softmax(&logits, 1)?.to_vec2()?);
        }
        Ok(evidence)
    }
}

fn learn_once(
    network: &Network,
    optimiser: &mut AdamW,
    delays: &Normaliser,
    examples: &[(Window, u32)],
) -> Result<Epoch> {
    let (mut losses, mut right) = (0.0, 0.0);
    for batch in examples.chunks(BATCH) {
        let (windows, typists): (Vec<_>, Vec<_>) = batch.iter().copied().unzip();
        let typists = Tensor::new(typists, &Device::Cpu)?;
        let logits = network.logits(&delays.inputs(&windows)?)?;
        let loss = loss::cross_entropy(&logits, &typists)?;
        optimiser.backward_step(&loss)?;
        losses += f64::from(loss.to_scalar::<f32>()?) * batch.len() as f64;
        let hits = logits.argmax(1)?.eq(&typists)?.to_dtype(DType::F64)?;
        right += hits.sum_all()?.to_scalar::<f64>()?;
    }
    Ok(Epoch {
        loss: losses / examples.len() as f64,
        accuracy: right / examples.len() as f64,
        steps: examples.len().div_ceil(BATCH),
    })
}
