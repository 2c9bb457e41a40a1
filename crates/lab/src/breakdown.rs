//! The shipped verifier's error and calibration, by password length and by history size.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use anyhow::Result;
use ksd_rhythm::Profile;

use crate::dataset::{Dataset, usual_length};
use crate::detector::shipped::Shipped;
use crate::protocol::scoring::{self, Round, Trial};
use crate::roc::{Ranking, Scores};
use crate::weights::Weights;

const LENGTHS: [RangeInclusive<usize>; 5] = [1..=7, 8..=9, 10..=12, 13..=19, 20..=65];
const HISTORY_SIZES: [usize; 5] = [5, 10, 20, 50, 100];

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum By {
    /// Accounts grouped by their number of keys
    Length,
    /// The same sessions, against the last few typings before each
    History,
}

/// The daily protocol's scores in one group.
pub struct Row {
    pub group: String,
    pub accounts: usize,
    pub equal_error_rate: f64,
    /// Of single typings, at the threshold.
    pub false_rejects: f64,
    pub false_accepts: f64,
    /// The share that is the owner's among typings that score within one of the threshold, had
    /// owners and impostors been as many. For a true ratio it is the same in every group.
    pub owners_near_threshold: f64,
}

pub fn rows(dataset: Dataset, by: By, weights: &Weights, threshold: f32) -> Result<Vec<Row>> {
    let mut groups: BTreeMap<usize, (String, Vec<Scores>)> = BTreeMap::new();
    for (subjects, verifier) in weights.assign(dataset)? {
        let blank = Profile::judged_by(verifier);
        let detector = Shipped { blank };
        for (index, (name, rounds)) in by.groups(&subjects).into_iter().enumerate() {
            let outcomes = scoring::run(&subjects, &rounds, &detector)?.into_iter();
            let (_, scores) = groups.entry(index).or_insert((name, Vec::new()));
            scores.extend(outcomes.map(|o| o.scores).filter(Scores::has_both));
        }
    }
    let filled = groups
        .into_values()
        .filter(|(_, scores)| !scores.is_empty());
    Ok(filled
        .map(|(name, scores)| row(name, &scores, threshold.into()))
        .collect())
}

impl By {
    fn groups(self, dataset: &Dataset) -> Vec<(String, Vec<Round<'_>>)> {
        let daily = |keep: &dyn Fn(&mut Trial) -> bool| {
            let mut rounds = scoring::daily(dataset);
            rounds.iter_mut().for_each(|round| round.retain_mut(keep));
            rounds
        };
        let of_length = |keys: RangeInclusive<usize>| {
            let fits = |trial: &mut Trial| {
                usual_length(trial.enrolment.iter().copied()).is_some_and(|n| keys.contains(&n))
            };
            (
                format!("{} to {} keys", keys.start(), keys.end()),
                daily(&fits),
            )
        };
        let of_size = |size: usize| {
            let shorten = |trial: &mut Trial| {
                let held = trial.enrolment.len();
                trial.enrolment.drain(..held.saturating_sub(size));
                held >= HISTORY_SIZES[HISTORY_SIZES.len() - 1]
            };
            (format!("{size} typings"), daily(&shorten))
        };
        match self {
            Self::Length => LENGTHS.map(of_length).into(),
            Self::History => HISTORY_SIZES.map(of_size).into(),
        }
    }
}

fn row(group: String, accounts: &[Scores], threshold: f64) -> Row {
    let shares = |counts: &dyn Fn(f64) -> bool| {
        let sides: [fn(&Scores) -> &Vec<f64>; 2] = [|s| &s.owner, |s| &s.impostor];
        sides.map(|side| {
            let scores = || accounts.iter().flat_map(side);
            scores().filter(|score| counts(**score)).count() as f64 / scores().count() as f64
        })
    };
    let [owners_in, impostors_in] = shares(&|score| score >= threshold);
    let [owners_near, impostors_near] = shares(&|score| (score - threshold).abs() < 1.0);
    Row {
        group,
        accounts: accounts.len(),
        equal_error_rate: Ranking::new(accounts).curve().equal_error_rate(),
        false_rejects: 1.0 - owners_in,
        false_accepts: impostors_in,
        owners_near_threshold: owners_near / (owners_near + impostors_near),
    }
}
