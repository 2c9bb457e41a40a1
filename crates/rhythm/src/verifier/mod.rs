//! The log-likelihood ratio of a typing: its owner against a stranger who knows the password.
//!
//! A [`Template`] sums up the owner's history. Against it, each position of a probe becomes a row
//! of [`inputs`], and a few small [`network`]s turn those into the ratio. They were trained on other
//! people's passwords, so all that they know of strangers holds for any password.

pub mod inputs;
pub mod network;
mod template;

use std::sync::{Arc, LazyLock};

use crate::typing::Typing;
use inputs::Inputs;
use network::Network;
pub use template::Template;

/// Made by `ksd-lab train`. docs/model-card.md says from what.
pub const SHIPPED_WEIGHTS: &[u8] = include_bytes!("shipped.weights");

/// The score of a typing that is as likely a stranger's as the owner's.
pub const EVEN_ODDS: f32 = 0.0;

/// An owner's typo or type-ahead loses some timings. But an impostor could hide behind a pause or a
/// correction at every key, so lacking more than this share of them counts against a typing.
const FAIRLY_LACKING: f32 = 0.25;
const WITHHOLDING_COST: f32 = 8.0;

/// The networks have only ever seen natural typing, and some absurd rhythms get a high score from
/// them at every account. So a score is held under a line in the plain ratio, which has no such
/// blind spots. Natural typing seldom reaches that line. `ksd-lab forge` measures what is left.
const CEILING_SLOPE: f32 = 0.5;
const CEILING_AT_EVEN_ODDS: f32 = 1.5;

/// The default is the one that ships. The lab makes others, to test on subjects left out of training.
#[derive(Clone)]
pub struct Verifier {
    networks: Arc<[Network]>,
}

opaque_debug!(Verifier);

impl Default for Verifier {
    fn default() -> Self {
        static SHIPPED: LazyLock<Verifier> = LazyLock::new(|| {
            Verifier::from_bytes(SHIPPED_WEIGHTS).expect("the shipped weights fit the network")
        });
        SHIPPED.clone()
    }
}

impl Verifier {
    /// `None` unless the bytes are the weights of one or more whole networks.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (networks @ [_, ..], []) = bytes.as_chunks() else {
            return None;
        };
        let networks = networks.iter().map(Network::from_bytes).collect();
        Some(Self { networks })
    }

    /// Higher is more like the owner.
    pub fn score(&self, template: &Template, probe: &Typing) -> f32 {
        let inputs = inputs::of(probe, template);
        let withheld = (inputs::share_lacking(&inputs, template) - FAIRLY_LACKING).max(0.0);
        let ceiling = CEILING_SLOPE * inputs::plain_ratio(&inputs, template) + CEILING_AT_EVEN_ODDS;
        self.learnt_score(&inputs).min(ceiling) - WITHHOLDING_COST * withheld
    }

    /// The networks' own score, which is what training sees.
    pub fn learnt_score(&self, inputs: &[Inputs]) -> f32 {
        let scores = self.networks.iter().map(|network| network.score(inputs));
        scores.sum::<f32>() / self.networks.len() as f32
    }
}
