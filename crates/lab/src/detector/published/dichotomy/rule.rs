//! Four ways from a difference's nearest neighbours to a score, each of which gives an ROC curve.

use super::Neighbour;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rule {
    /// m-kNN: the share of the neighbours that are within-person.
    Count,
    /// wm-kNN: the same, with weights from k down to 1.
    RankWeighted,
    /// t-kNN: less the distance inside which most of the k nearest within-person differences lie.
    Threshold,
    /// ht-kNN: the same share again, weighted by the inverse of the distance.
    DistanceWeighted,
}

/// A neighbour at no distance would else have a weight without bound.
const LEAST_DISTANCE: f64 = 1e-3;

impl Rule {
    /// How many within-person and between-person pairs to train on, given the `most` of either.
    pub fn pairs(self, most: usize) -> [usize; 2] {
        [most, if self == Self::Threshold { 0 } else { most }]
    }

    /// There is at least one neighbour, and the nearest is first.
    pub fn score(self, nearest: &[Neighbour]) -> f64 {
        let share_within = |weight: &dyn Fn(usize) -> f64| {
            let ranks = 0..nearest.len();
            let within = ranks.clone().filter(|&rank| nearest[rank].is_within);
            within.map(weight).sum::<f64>() / ranks.map(weight).sum::<f64>()
        };
        match self {
            Self::Count => share_within(&|_| 1.0),
            Self::RankWeighted => share_within(&|rank| (nearest.len() - rank) as f64),
            Self::Threshold => -nearest[nearest.len() / 2].distance,
            Self::DistanceWeighted => {
                share_within(&|rank| nearest[rank].distance.max(LEAST_DISTANCE).recip())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_rule_gives_its_worked_score() {
        let nearest =
            [(1.0, true), (2.0, false), (4.0, true)].map(|(distance, is_within)| Neighbour {
                distance,
                is_within,
            });
        assert_eq!(Rule::Count.score(&nearest), 2.0 / 3.0);
        assert_eq!(Rule::RankWeighted.score(&nearest[..2]), 2.0 / 3.0);
        assert_eq!(Rule::RankWeighted.score(&nearest), (3.0 + 1.0) / 6.0);
        assert_eq!(Rule::Threshold.score(&nearest), -2.0);
        assert_eq!(Rule::DistanceWeighted.score(&nearest), 1.25 / 1.75);
    }
}
