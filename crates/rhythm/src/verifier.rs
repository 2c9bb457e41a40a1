//! The log-likelihood ratio of a typing: its owner against a stranger who knows the password.

use crate::features::{CHANNELS, timings};
use crate::history::Entry;
use crate::typing::Typing;

const DECAY: f32 = 0.93;
const PRIOR_SCALE: f32 = 0.3;
const PRIOR_TYPINGS: f32 = 3.0;

/// The timings are not independent, so their sum has to be shifted and shrunk to be a true ratio.
const EVEN_ODDS: f32 = 5.0;
const OVERCONFIDENCE: f32 = 1.7;

/// Higher is more like the owner. `history` is oldest first, with as many positions as `probe`.
pub fn score(history: &[&Entry], probe: &Typing) -> f32 {
    let standardise = |typing: &Typing| -> Vec<[Option<f32>; CHANNELS]> {
        timings(typing).map(|t| t.standardised()).collect()
    };
    let newest_first: Vec<_> = history
        .iter()
        .rev()
        .map(|e| standardise(&e.typing))
        .collect();
    let mut total = 0.0;
    for (position, values) in standardise(probe).iter().enumerate() {
        for (channel, value) in values.iter().enumerate() {
            let weights = std::iter::successors(Some(1.0), |weight| Some(weight * DECAY));
            let mut past: Vec<(f32, f32)> = (newest_first.iter().zip(weights))
                .filter_map(|(typing, weight)| Some((typing.get(position)?[channel]?, weight)))
                .collect();
            if let (Some(value), false) = (value, past.is_empty()) {
                let (centre, scale) = fit(&mut past);
                total += log_student((value - centre) / scale) - scale.ln() - log_student(*value);
            }
        }
    }
    (total / (probe.positions().len().max(1) as f32).sqrt() - EVEN_ODDS) / OVERCONFIDENCE
}

/// A robust centre and scale of weighted values.
fn fit(values: &mut [(f32, f32)]) -> (f32, f32) {
    values.sort_by(|a, b| a.0.total_cmp(&b.0));
    let total_weight: f32 = values.iter().map(|(_, weight)| weight).sum();
    let scale_about = |centre: f32| {
        let deviation: f32 = values.iter().map(|(v, w)| w * (v - centre).abs()).sum();
        (deviation + PRIOR_TYPINGS * PRIOR_SCALE) / (total_weight + PRIOR_TYPINGS)
    };
    let mut centre = values[values.len() / 2].0;
    for _ in 0..3 {
        let scale = scale_about(centre);
        let (mut sum, mut norm) = (0.0, 0.0);
        for (value, weight) in values.iter() {
            let pull = weight / (4.0 + ((value - centre) / scale).powi(2));
            sum += pull * value;
            norm += pull;
        }
        centre = sum / norm;
    }
    (centre, scale_about(centre))
}

/// Student's t with four degrees of freedom, less its constant.
fn log_student(z: f32) -> f32 {
    -2.5 * (z * z / 4.0).ln_1p()
}
