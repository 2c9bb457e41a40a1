//! When scores amount to a pass, and what a threshold promises.

use serde::{Deserialize, Serialize};

/// A try has to make up this share of what earlier ones fell short by. One typist's tries are much
/// alike, so their ratios do not simply multiply.
const SHARE_CARRIED: f32 = 0.5;

/// A typing this far above the threshold passes whatever was typed before it.
const CLEAR_MATCH_MARGIN: f32 = 2.5;

/// Thresholds, and the share of impostors who got in within five tries at each. They are what
/// `ksd-lab calibrate` prints, and change with the weights and with [`passes`].
const MEASURED: [(f32, f32); 8] = [
    (-2.0, 0.2669),
    (-1.0, 0.1746),
    (0.0, 0.1018),
    (1.0, 0.0545),
    (2.0, 0.0237),
    (3.0, 0.0084),
    (4.0, 0.0033),
    (5.0, 0.0016),
];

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
            Self::Balanced => 1.2,
            Self::Strict => 2.9,
        }
    }
}

/// Whether `latest` passes after the failed tries in `earlier`, oldest first.
pub fn passes(earlier: &[f32], latest: f32, threshold: f32) -> bool {
    let shortfall: f32 = earlier
        .iter()
        .map(|score| (threshold - score).max(0.0))
        .sum();
    latest >= threshold + (SHARE_CARRIED * shortfall).min(CLEAR_MATCH_MARGIN)
}

/// The share of impostors who get in within five tries, on average over accounts.
///
/// Beyond the thresholds that were measured it is the share at the nearest one.
pub fn impostors_in(threshold: f32) -> f32 {
    let (lowest, highest) = (MEASURED[0].0, MEASURED[MEASURED.len() - 1].0);
    let curve = MEASURED.map(|(threshold, share)| (threshold, share.ln()));
    interpolate(&curve, threshold.clamp(lowest, highest)).map_or(f32::NAN, f32::exp)
}

/// The inverse of [`impostors_in`]. `None` outside the shares that were measured.
pub fn threshold_for(impostors_in: f32) -> Option<f32> {
    let curve = MEASURED.map(|(threshold, share)| (-share.ln(), threshold));
    interpolate(&curve, -impostors_in.ln())
}

/// `curve` rises in x.
fn interpolate(curve: &[(f32, f32)], x: f32) -> Option<f32> {
    let mut segments = curve.iter().zip(&curve[1..]);
    let ((x0, y0), (x1, y1)) = segments.find(|(from, to)| (from.0..=to.0).contains(&x))?;
    Some(y0 + (y1 - y0) * (x - x0) / (x1 - x0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_presets_keep_their_promises() {
        for (preset, promise) in [(Preset::Balanced, 0.05), (Preset::Strict, 0.01)] {
            let share = impostors_in(preset.threshold());
            assert!(
                (0.7..=1.1).contains(&(share / promise)),
                "{preset:?}: {share}"
            );
        }
    }

    #[test]
    fn a_miss_raises_the_bar_and_never_lowers_it() {
        assert!(passes(&[], 1.0, 1.0));
        assert!(!passes(&[0.9; 4], 0.9, 1.0));
        assert!(!passes(&[-1.0], 1.9, 1.0) && passes(&[-1.0], 2.0, 1.0));
        assert!(!passes(&[-1.0, 1.5], 1.9, 1.0));
    }

    #[test]
    fn a_clear_match_passes_after_any_misses_and_a_score_that_is_no_number_never() {
        assert!(passes(&[-30.0; 4], 1.0 + CLEAR_MATCH_MARGIN, 1.0));
        assert!(!passes(&[], f32::NAN, 1.0));
    }

    #[test]
    fn a_higher_threshold_never_lets_more_in() {
        let shares: Vec<_> = (-200..200).map(|n| impostors_in(n as f32 / 10.0)).collect();
        assert!(shares.is_sorted_by(|a, b| a >= b));
    }

    #[test]
    fn a_share_leads_to_its_threshold_and_back_within_what_was_measured() {
        for share in [0.01, 0.02, 0.05, 0.1] {
            let threshold = threshold_for(share).unwrap();
            assert!((impostors_in(threshold) - share).abs() < 1e-5);
        }
        for share in [0.0, 1e-6, 0.99, -1.0, f32::NAN] {
            assert_eq!(threshold_for(share), None);
        }
    }
}
