//! When scores amount to a pass.

use serde::{Deserialize, Serialize};

/// A typing this far above the threshold passes whatever was typed before it.
const CLEAR_MATCH_MARGIN: f32 = 1.5;

/// A threshold, named by what it promises.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Preset {
    /// About 5% of impostors who know the password get in within their five tries.
    #[default]
    Balanced,
    /// About 1% do.
    Strict,
}

impl Preset {
    pub fn threshold(self) -> f32 {
        match self {
            Self::Balanced => 1.5,
            Self::Strict => 3.0,
        }
    }
}

/// Whether `latest` passes after the failed tries in `earlier`, oldest first.
pub fn passes(earlier: &[f32], latest: f32, threshold: f32) -> bool {
    earlier.iter().sum::<f32>() + latest >= threshold || latest >= threshold + CLEAR_MATCH_MARGIN
}
