//! From each window's evidence to one name.

use serde::Serialize;

use super::Evidence;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    /// Each window's vote weighs as much as its evidence.
    Evidence,
    /// One window, one vote. Evidence breaks a tie.
    Majority,
}

#[derive(Debug, Serialize)]
pub struct Vote {
    pub windows: usize,
    pub rule: Rule,
    /// Of every typist, the winner first.
    pub tallies: Vec<Tally>,
}

#[derive(Debug, Serialize)]
pub struct Tally {
    pub typist: String,
    /// The windows that this typist explains best.
    pub votes: usize,
    /// The log-likelihood of all windows, less the best typist's.
    pub evidence: f32,
}

impl Vote {
    pub(super) fn count(typists: &[String], windows: &Evidence, rule: Rule) -> Option<Self> {
        let blank = |typist: &String| Tally {
            typist: typist.clone(),
            votes: 0,
            evidence: 0.0,
        };
        let mut tallies: Vec<_> = typists.iter().map(blank).collect();
        for window in windows {
            let favourite = (0..window.len()).max_by(|&a, &b| window[a].total_cmp(&window[b]))?;
            tallies[favourite].votes += 1;
            for (tally, evidence) in tallies.iter_mut().zip(window) {
                tally.evidence += evidence;
            }
        }
        tallies.sort_by(|a, b| b.evidence.total_cmp(&a.evidence));
        let best = tallies.first()?.evidence;
        tallies.iter_mut().for_each(|tally| tally.evidence -= best);
        if rule == Rule::Majority {
            tallies.sort_by_key(|tally| std::cmp::Reverse(tally.votes));
        }
        (!windows.is_empty()).then_some(Self {
            windows: windows.len(),
            rule,
            tallies,
        })
    }

    pub fn winner(&self) -> &Tally {
        &self.tallies[0]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_sure_window_outweighs_two_doubtful_ones_but_does_not_outnumber_them() {
        let typists = ["a", "b"].map(String::from);
        let windows = vec![vec![-1.0, -2.0], vec![-1.0, -2.0], vec![-9.0, -1.0]];
        let winner = |rule| {
            let vote = Vote::count(&typists, &windows, rule).unwrap();
            let winner = vote.winner();
            (winner.typist.clone(), winner.votes, winner.evidence)
        };
        assert_eq!(winner(Rule::Majority), ("a".into(), 2, -6.0));
        assert_eq!(winner(Rule::Evidence), ("b".into(), 1, 0.0));
    }
}
