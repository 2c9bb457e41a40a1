//! The network of [`ksd_rhythm::verifier::network`] again, in a form that has gradients.

use candle_core::{DType, Device, Result, Tensor, Var};
use fastrand::Rng;
use ksd_rhythm::verifier::network::{BLOCKS, WIDTH};

use super::batch::Batch;
use super::episode::{PROBES, PROBES_PER_SIDE};
use super::near_normal;

/// The size of each block's first weights, against one that keeps its input's variance.
const INITIAL_GAINS: [f64; BLOCKS.len()] = [1.0, 0.0, 1.0, 0.5, 0.5, 0.0, 0.05];

pub struct Student {
    blocks: Vec<Var>,
}

impl Student {
    /// candle's own generator cannot be seeded on a processor, so the weights are drawn here.
    pub fn new(rng: &mut Rng) -> Result<Self> {
        let block = |(rows, gain): (usize, f64)| {
            let weight = |_| (near_normal(rng) * gain / (rows as f64).sqrt()) as f32;
            Var::from_vec(
                (0..rows * WIDTH).map(weight).collect(),
                (rows, WIDTH),
                &Device::Cpu,
            )
        };
        let blocks = BLOCKS.into_iter().zip(INITIAL_GAINS).map(block);
        Ok(Self {
            blocks: blocks.collect::<Result<_>>()?,
        })
    }

    pub fn variables(&self) -> Vec<Var> {
        self.blocks.clone()
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let blocks: Vec<_> = self.blocks.iter().map(Var::as_tensor).collect();
        let weights = Tensor::cat(&blocks, 0)?.flatten_all()?.to_vec1::<f32>()?;
        Ok(weights.into_iter().flat_map(f32::to_le_bytes).collect())
    }

    /// The logistic loss. Owners and impostors are as many, so its minimum is the true ratio.
    pub fn loss(&self, batch: &Batch) -> Result<Tensor> {
        let signs = [[-1_f32; PROBES_PER_SIDE], [1.0; PROBES_PER_SIDE]];
        let signs = Tensor::new(signs.as_flattened(), &Device::Cpu)?;
        let wrongness = self.scores(batch)?.broadcast_mul(&signs)?;
        // ln(1 + eˣ), in a form that cannot overflow.
        let tail = (wrongness.abs()?.neg()?.exp()? + 1.0)?.log()?;
        (wrongness.relu()? + tail)?.mean_all()
    }

    /// (episodes, probes)
    fn scores(&self, batch: &Batch) -> Result<Tensor> {
        let [first, first_bias, own, before, all, second_bias, evidence] =
            std::array::from_fn(|block| self.blocks[block].as_tensor());
        let by_position = |layer: Tensor| layer.reshape(((), PROBES * WIDTH));
        let by_row = |layer: Tensor| layer.reshape(((), WIDTH));

        let firsts = affine(&batch.inputs, first, first_bias)?.relu()?;
        let mean = by_row(batch.averaging.matmul(&by_position(firsts.clone())?)?)?;
        let context =
            by_position(affine(&mean, all, second_bias)?)?.index_select(&batch.episode, 0)?;
        let previous = by_position(firsts.matmul(before)?)?.index_select(&batch.previous, 0)?;
        let seconds = (by_position(firsts.matmul(own)?)? + previous + context)?.relu()?;
        let mean = by_row(batch.averaging.matmul(&seconds)?)?;
        let scores = mean.matmul(&evidence.t()?)?.reshape(((), PROBES))?;
        scores.broadcast_mul(&batch.root_lengths)
    }
}

/// The bias goes through a product too, because candle is slow to sum a broadcast's gradient.
fn affine(rows: &Tensor, weights: &Tensor, bias: &Tensor) -> Result<Tensor> {
    let ones = Tensor::ones((rows.dim(0)?, 1), DType::F32, &Device::Cpu)?;
    rows.matmul(weights)? + ones.matmul(bias)?
}

#[cfg(test)]
mod tests {
    use ksd_rhythm::simulated::Typist;
    use ksd_rhythm::verifier::{Template, Verifier, inputs};

    use super::*;
    use crate::training::episode::Episode;

    fn simulated_episode(characters: usize, typings: usize) -> Episode {
        let mut owner = Typist::new(0);
        let probe = |n| match n < PROBES_PER_SIDE {
            true => owner.clone().typing(characters),
            false => Typist::new(n as u64).typing(characters),
        };
        let probes = (0..PROBES).map(probe).collect();
        let history = (0..typings).map(|_| owner.typing(characters)).collect();
        Episode { history, probes }
    }

    #[test]
    fn the_module_computes_what_was_trained() -> Result<()> {
        let student = Student::new(&mut Rng::with_seed(1))?;
        for block in &student.blocks {
            // Biases start at zero, where a mistake in them would not show.
            block.set(&(block.as_tensor() + 0.03)?)?;
        }
        let verifier = Verifier::from_bytes(&student.to_bytes()?).unwrap();
        let episodes = [(5, 3), (64, 100), (10, 20)].map(|(c, t)| simulated_episode(c, t));
        let trained = student.scores(&Batch::new(&episodes)?)?.to_vec2::<f32>()?;
        for (episode, trained) in episodes.iter().zip(trained) {
            let template = Template::fit(&episode.history.iter().collect::<Vec<_>>());
            for (probe, trained) in episode.probes.iter().zip(trained) {
                let shipped = verifier.learnt_score(&inputs::of(probe, &template));
                assert!(
                    (shipped - trained).abs() < 1e-4 * trained.abs(),
                    "{shipped} {trained}"
                );
            }
        }
        Ok(())
    }

    #[test]
    fn every_block_gets_a_gradient() -> Result<()> {
        let student = Student::new(&mut Rng::with_seed(1))?;
        let gradients = student
            .loss(&Batch::new(&[simulated_episode(8, 10)])?)?
            .backward()?;
        for block in &student.blocks {
            let size = gradients.get(block).unwrap().abs()?.sum_all()?;
            assert!(size.to_scalar::<f32>()? > 0.0);
        }
        Ok(())
    }
}
