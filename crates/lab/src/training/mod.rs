//! Trains the verifier's networks. With the same seed on the same kind of processor, the weights
//! come out the same.

mod batch;
pub mod corpus;
mod episode;
mod student;
mod variation;

use std::f64::consts::PI;

use anyhow::Result;
use candle_nn::{AdamW, Optimizer, ParamsAdamW};
use fastrand::Rng;

use batch::Batch;
use corpus::Corpus;
use episode::Episode;
use student::Student;

const EPISODES_PER_STEP: usize = 16;
const LEARNING_RATE: f64 = 4e-3;
const WARM_UP_STEPS: f64 = 50.0;
const WEIGHT_DECAY: f64 = 0.1;

#[derive(Clone, Copy, clap::Args)]
pub struct Plan {
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
    /// How many networks to train, whose scores are averaged
    #[arg(long, default_value_t = 4, value_parser = clap::value_parser!(u32).range(1..))]
    pub networks: u32,
    /// For each network
    #[arg(long, default_value_t = 1500, value_parser = clap::value_parser!(u32).range(1..))]
    pub steps: u32,
}

/// The weights, as [`ksd_rhythm::verifier::Verifier::from_bytes`] reads them.
///
/// `finished` hears of each network, with its loss over the last tenth of its steps.
pub fn train(corpus: &Corpus, plan: Plan, mut finished: impl FnMut(u32, f32)) -> Result<Vec<u8>> {
    let mut seeds = Rng::with_seed(plan.seed);
    let mut weights = Vec::new();
    for number in 1..=plan.networks {
        let (student, loss) = train_one(corpus, plan.steps, &mut seeds.fork())?;
        weights.extend(student.to_bytes()?);
        finished(number, loss);
    }
    Ok(weights)
}

fn train_one(corpus: &Corpus, steps: u32, rng: &mut Rng) -> Result<(Student, f32)> {
    let student = Student::new(rng)?;
    let settings = ParamsAdamW {
        beta2: 0.99,
        weight_decay: WEIGHT_DECAY,
        ..ParamsAdamW::default()
    };
    let mut optimiser = AdamW::new(student.variables(), settings)?;
    let mut losses = Vec::new();
    for step in 0..steps {
        let episodes = [(); EPISODES_PER_STEP].map(|()| Episode::draw(corpus, rng));
        let loss = student.loss(&Batch::new(&episodes)?)?;
        optimiser.set_learning_rate(learning_rate(step.into(), steps.into()));
        optimiser.backward_step(&loss)?;
        losses.push(loss.to_scalar::<f32>()?);
    }
    let last = &losses[losses.len() * 9 / 10..];
    Ok((student, last.iter().sum::<f32>() / last.len() as f32))
}

fn learning_rate(step: f64, steps: f64) -> f64 {
    let warmth = ((step + 1.0) / WARM_UP_STEPS).min(1.0);
    LEARNING_RATE * warmth * (1.0 + (PI * step / steps).cos()) / 2.0
}

fn near_normal(rng: &mut Rng) -> f64 {
    (rng.f64() + rng.f64() + rng.f64() - 1.5) * 2.0
}
