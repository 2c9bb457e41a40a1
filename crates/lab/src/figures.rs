//! From what happened at each account to rates, with intervals from resampling the accounts.

use anyhow::{Result, ensure};
use fastrand::Rng;

use crate::roc::{Ranking, Scores};

pub const TOO_LITTLE_DATA: &str =
    "no subject has enough typings, sessions and impostors for this protocol";

const CONFIDENCE: f64 = 0.95;
const RESAMPLING_SEED: u64 = 1;

/// What a protocol observed at one account.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    pub subject: String,
    pub scores: Scores,
    /// The same names, in the same order, at every account.
    pub rates: Vec<Rate>,
}

#[derive(Clone, Copy, Debug)]
pub struct Rate {
    pub name: &'static str,
    pub tally: Tally,
    /// The share of the accounts to count, from the highest rate down.
    pub among: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub hits: usize,
    pub trials: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Figure {
    pub name: &'static str,
    /// A fraction. NaN where there was nothing to count.
    pub value: f64,
    /// At 95%.
    pub interval: Option<[f64; 2]>,
}

pub fn percent(fraction: f64) -> String {
    match fraction.is_nan() {
        true => "none".to_owned(),
        false => format!("{:.2}%", 100.0 * fraction),
    }
}

impl Tally {
    pub fn count(&mut self, hit: bool) {
        self.hits += usize::from(hit);
        self.trials += 1;
    }

    pub fn named(self, name: &'static str) -> Rate {
        Rate {
            name,
            tally: self,
            among: 1.0,
        }
    }

    pub fn share(self) -> f64 {
        self.hits as f64 / self.trials as f64
    }
}

/// The three error rates, where there are scores, then the protocol's own. With no `resamples` there are no intervals.
pub fn summarise(outcomes: &[Outcome], resamples: usize) -> Result<Vec<Figure>> {
    let says_anything = |o: &Outcome| o.scores.has_both() || !o.rates.is_empty();
    ensure!(outcomes.iter().any(says_anything), TOO_LITTLE_DATA);
    let summary = Summary::new(outcomes);
    let mut rng = Rng::with_seed(RESAMPLING_SEED);
    let resample = |_| {
        let mut copies = vec![0; outcomes.len()];
        (0..outcomes.len()).for_each(|_| copies[rng.usize(..outcomes.len())] += 1);
        summary.values(&copies)
    };
    let resampled: Vec<_> = (0..resamples).map(resample).collect();
    let values = summary.values(&vec![1; outcomes.len()]).into_iter();
    let figure = |(index, (name, value))| Figure {
        name,
        value,
        interval: interval(
            resampled
                .iter()
                .map(|r: &Vec<(_, f64)>| r[index])
                .map(|(_, v)| v),
        ),
    };
    Ok(values.enumerate().map(figure).collect())
}

/// NaN if there is no figure of that name.
pub fn value(figures: &[Figure], name: &str) -> f64 {
    let found = figures.iter().find(|figure| figure.name == name);
    found.map_or(f64::NAN, |figure| figure.value)
}

struct Summary<'a> {
    outcomes: &'a [Outcome],
    pooled: Ranking,
    own_error_rates: Vec<Option<f64>>,
}

impl<'a> Summary<'a> {
    fn new(outcomes: &'a [Outcome]) -> Self {
        let scores = || outcomes.iter().map(|outcome| &outcome.scores);
        let (pooled, own_error_rates) = rayon::join(
            || Ranking::new(scores()),
            || scores().map(Scores::equal_error_rate).collect(),
        );
        Self {
            outcomes,
            pooled,
            own_error_rates,
        }
    }

    fn values(&self, copies: &[usize]) -> Vec<(&'static str, f64)> {
        let drawn = || (0..copies.len()).flat_map(|i| std::iter::repeat_n(i, copies[i]));
        let own: Vec<_> = drawn().filter_map(|i| self.own_error_rates[i]).collect();
        let curve = self.pooled.resampled_curve(copies);
        let mut values = vec![
            ("eer_per_user", own.iter().sum::<f64>() / own.len() as f64),
            ("eer_one_threshold", curve.equal_error_rate()),
            ("frr_at_far_1", curve.false_rejects_at(0.01)),
        ];
        if self.own_error_rates.iter().all(Option::is_none) {
            values.clear();
        }
        for (index, rate) in self.outcomes[0].rates.iter().enumerate() {
            let tallies = drawn().map(|i| self.outcomes[i].rates[index].tally);
            values.push((rate.name, pooled_share(tallies, rate.among)));
        }
        values
    }
}

fn pooled_share(tallies: impl Iterator<Item = Tally>, among: f64) -> f64 {
    let mut tallies: Vec<_> = tallies.filter(|tally| tally.trials > 0).collect();
    tallies.sort_by(|a, b| b.share().total_cmp(&a.share()));
    tallies.truncate((tallies.len() as f64 * among).round().max(1.0) as usize);
    let total = Tally {
        hits: tallies.iter().map(|tally| tally.hits).sum(),
        trials: tallies.iter().map(|tally| tally.trials).sum(),
    };
    total.share()
}

fn interval(values: impl Iterator<Item = f64>) -> Option<[f64; 2]> {
    let mut values: Vec<_> = values.filter(|value| value.is_finite()).collect();
    values.sort_by(f64::total_cmp);
    let last = values.len().checked_sub(1)?;
    let tail = (last as f64 * (1.0 - CONFIDENCE) / 2.0).round() as usize;
    Some([values[tail], values[last - tail]])
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An account at which `hits` of ten trials hit.
    fn outcome(hits: usize, among: f64) -> Outcome {
        let rate = Tally { hits, trials: 10 }.named("rate");
        Outcome {
            subject: String::new(),
            scores: Scores {
                owner: vec![1.0],
                impostor: vec![0.0],
            },
            rates: vec![Rate { among, ..rate }],
        }
    }

    #[test]
    fn the_interval_is_that_of_the_accounts_and_not_of_their_trials() {
        let outcomes: Vec<_> = (0..100).map(|n| outcome(n % 2 * 10, 1.0)).collect();
        let rate = summarise(&outcomes, 2000).unwrap()[3];
        let [low, high] = rate.interval.unwrap();
        assert_eq!(rate.value, 0.5);
        // 1.96 standard errors of a hundred coin tosses.
        assert!((high - low - 0.196).abs() < 0.025, "{low} to {high}");
    }

    #[test]
    fn a_rate_can_be_taken_among_the_worst_accounts() {
        let outcomes: Vec<_> = (0..20).map(|n| outcome(n / 2, 0.1)).collect();
        assert_eq!(summarise(&outcomes, 0).unwrap()[3].value, 0.9);
    }
}
