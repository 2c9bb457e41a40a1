//! Notices, over several logins, that someone else is typing or that the profile is being led away.
//!
//! It holds scores and departures from a norm, and so says nothing of keys, timings or length.

use serde::{Deserialize, Serialize};

use crate::habit::Update;
use crate::time::Day;

/// Another typist shows in this many typings in a row.
const WINDOW: usize = 3;

/// A typing's likeness is its score, less this much for each deviation of its update.
const UPDATE_WEIGHT: f32 = 0.3;
const WORST_LIKENESS: f32 = -5.0;

/// For an owner who scores as usual, an alert takes a mean likeness below the first, and none above
/// the second.
const SUSPECT_MEAN: f32 = -1.5;
const SUSPECT_BEST: f32 = 1.5;

/// What owners at large score. Those limits follow a user's own level by a share of the difference.
const USUAL_LIKENESS: f32 = 4.0;
const OWN_STANDARD: f32 = 0.4;
const OWN_LEVEL_GAIN: f32 = 0.15;
const LOWEST_OWN_LEVEL: f32 = -2.0;

/// A score this high shows that the owner is back.
const OWNER_IS_BACK: f32 = 3.0;

/// In deviations. One wild typing counts for no more than this.
const LARGEST_UPDATE: f32 = 4.0;

/// Strain is a cumulative sum (Page, 1954) of updates beyond an allowance. The allowance grows with
/// the score, for an odd typing that is clearly the owner's is no cause for concern. Below the
/// doubtful score it is negative, so that small steps in one direction add up too.
const DOUBTFUL_SCORE: f32 = 0.75;
const ALLOWANCE_PER_SCORE: f32 = 0.4;
const LEAST_ALLOWANCE: f32 = -1.2;
const STRAIN_LIMIT: f32 = 16.0;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Watch {
    /// The likenesses of the latest typings, oldest first.
    window: Vec<f32>,
    /// How far above owners at large this user was before the window.
    advantage: f32,
    /// When another typist was reported, unless the owner has been back since.
    reported: Option<Day>,
    strain: f32,
}

impl Watch {
    /// True when the latest typings point to another typist, but not twice a day for the same one.
    ///
    /// `update` is what learning the typing would do, whether or not it is learnt.
    pub fn suspects(&mut self, score: f32, update: Update, today: Day) -> bool {
        if self.window.len() >= WINDOW {
            let advantage = self.window.remove(0).max(LOWEST_OWN_LEVEL) - USUAL_LIKENESS;
            self.advantage += OWN_LEVEL_GAIN * (advantage - self.advantage);
        }
        let likeness = score - UPDATE_WEIGHT * size(update);
        self.window.push(likeness.max(WORST_LIKENESS));
        self.reported.take_if(|_| score >= OWNER_IS_BACK);

        let judged = self
            .window
            .iter()
            .map(|likeness| likeness - OWN_STANDARD * self.advantage);
        self.window.len() == WINDOW
            && judged.clone().all(|likeness| likeness < SUSPECT_BEST)
            && judged.sum::<f32>() < SUSPECT_MEAN * WINDOW as f32
            && self.reported.replace(today) != Some(today)
    }

    /// True when the typings that were learnt have kept changing the habit by more than its norm.
    ///
    /// `score` is against the profile as it was some days of typing ago.
    pub fn is_strained(&mut self, score: f32, update: Update) -> bool {
        let allowance = (ALLOWANCE_PER_SCORE * (score - DOUBTFUL_SCORE)).max(LEAST_ALLOWANCE);
        self.strain = (self.strain + size(update) - allowance).max(0.0);
        let is_strained = self.strain > STRAIN_LIMIT;
        if is_strained {
            self.strain = 0.0;
        }
        is_strained
    }
}

fn size(update: Update) -> f32 {
    let [moments, weights] = [update.moments, update.weights].map(|u| u.clamp(0.0, LARGEST_UPDATE));
    (moments + weights) / 2.0
}

#[cfg(test)]
mod tests {
    use super::*;

    fn alerts(watch: &mut Watch, day: u32, scores: &[f32]) -> usize {
        let suspects = |score: &&f32| watch.suspects(**score, Update::default(), Day(day));
        scores.iter().filter(suspects).count()
    }

    #[test]
    fn it_takes_three_low_scores_in_a_row() {
        assert_eq!(
            alerts(&mut Watch::default(), 1, &[-9.0, -9.0, 2.0, -9.0, -9.0]),
            0
        );
        assert_eq!(alerts(&mut Watch::default(), 1, &[-3.0; 3]), 1);
    }

    #[test]
    fn a_typist_is_reported_again_the_next_day_or_after_the_owner_was_back() {
        let mut watch = Watch::default();
        assert_eq!(alerts(&mut watch, 1, &[-9.0; 10]), 1);
        assert_eq!(alerts(&mut watch, 2, &[-9.0; 10]), 1);
        assert_eq!(alerts(&mut watch, 2, &[5.0, -9.0, -9.0, -9.0]), 1);
    }

    #[test]
    fn a_steady_owner_is_held_to_a_higher_standard() {
        for (usual, expected) in [(8.0, 1), (2.0, 0)] {
            let mut watch = Watch::default();
            alerts(&mut watch, 1, &[usual; 30]);
            assert_eq!(alerts(&mut watch, 1, &[-1.5; 3]), expected);
        }
    }

    #[test]
    fn strain_takes_several_large_updates_from_doubtful_typings() {
        let wild = Update {
            moments: 50.0,
            weights: 50.0,
            ..Update::default()
        };
        let first_alert = |score| {
            let mut watch = Watch::default();
            (0..100).position(|_| watch.is_strained(score, wild))
        };
        assert!(first_alert(1.0).is_some_and(|at| (2..6).contains(&at)));
        assert_eq!(first_alert(13.0), None);
    }
}
