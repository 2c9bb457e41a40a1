//! Episodes of any lengths as tensors, through the very inputs that the module computes.

use candle_core::{Device, Result, Tensor};
use ksd_rhythm::verifier::Template;
use ksd_rhythm::verifier::inputs::{self, INPUTS};

use super::episode::{Episode, PROBES};

/// The episodes' positions stand one after another, each with a row for every probe.
pub struct Batch {
    /// (positions × probes, inputs)
    pub inputs: Tensor,
    /// For each position, the one before it in its episode. The first is its own.
    pub previous: Tensor,
    /// For each position, its episode.
    pub episode: Tensor,
    /// (episodes, positions): averages over each episode's positions.
    pub averaging: Tensor,
    /// (episodes, 1)
    pub root_lengths: Tensor,
}

impl Batch {
    pub fn new(episodes: &[Episode]) -> Result<Self> {
        let positions: usize = episodes.iter().map(Episode::length).sum();
        let mut rows = Vec::with_capacity(positions * PROBES * INPUTS);
        let (mut previous, mut owners) = (Vec::new(), Vec::new());
        let mut averaging = vec![0.0; episodes.len() * positions];
        for (number, episode) in episodes.iter().enumerate() {
            let template = Template::fit(&episode.history.iter().collect::<Vec<_>>());
            let probes = episode.probes.iter().map(|p| inputs::of(p, &template));
            let probes: Vec<_> = probes.collect();
            let start = previous.len();
            for position in 0..episode.length() {
                for inputs in probes.iter().flat_map(|probe| probe[position]) {
                    rows.extend(inputs.to_array());
                }
                previous.push((start + position.saturating_sub(1)) as u32);
                owners.push(number as u32);
                averaging[number * positions + start + position] = 1.0 / episode.length() as f32;
            }
        }
        let roots = episodes.iter().map(|e| (e.length() as f32).sqrt());
        let cpu = &Device::Cpu;
        Ok(Self {
            inputs: Tensor::from_vec(rows, (positions * PROBES, INPUTS), cpu)?,
            previous: Tensor::new(previous, cpu)?,
            episode: Tensor::new(owners, cpu)?,
            averaging: Tensor::from_vec(averaging, (episodes.len(), positions), cpu)?,
            root_lengths: Tensor::from_iter(roots, cpu)?.unsqueeze(1)?,
        })
    }
}
