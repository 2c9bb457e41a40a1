//! The trade-off between refusing owners and admitting impostors.

/// The scores that one account's model gave.
#[derive(Clone, Debug, Default)]
pub struct Scores {
    pub owner: Vec<f64>,
    pub impostor: Vec<f64>,
}

/// The error rates when everything from some score upwards is accepted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    pub false_accepts: f64,
    pub false_rejects: f64,
}

/// Several accounts' scores, sorted once so that resampling the accounts is cheap.
pub struct Ranking {
    /// Best first: the score, its account, and whether it was the owner's.
    ranked: Vec<(f64, usize, bool)>,
    /// Each account's number of impostor and of owner scores.
    totals: Vec<[usize; 2]>,
}

/// From accepting nothing to accepting everything.
pub struct Curve(pub Vec<Point>);

impl Scores {
    pub fn has_both(&self) -> bool {
        !self.owner.is_empty() && !self.impostor.is_empty()
    }

    /// `None` without both kinds of score.
    pub fn equal_error_rate(&self) -> Option<f64> {
        (self.has_both()).then(|| Ranking::new([self]).curve().equal_error_rate())
    }
}

impl Ranking {
    pub fn new<'a>(accounts: impl IntoIterator<Item = &'a Scores>) -> Self {
        let (mut ranked, mut totals) = (Vec::new(), Vec::new());
        for (account, scores) in accounts.into_iter().enumerate() {
            ranked.extend(scores.owner.iter().map(|&score| (score, account, true)));
            ranked.extend(scores.impostor.iter().map(|&score| (score, account, false)));
            totals.push([scores.impostor.len(), scores.owner.len()]);
        }
        ranked.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        Self { ranked, totals }
    }

    pub fn curve(&self) -> Curve {
        self.resampled_curve(&vec![1; self.totals.len()])
    }

    /// The curve when each account counts `copies[account]` times.
    pub fn resampled_curve(&self, copies: &[usize]) -> Curve {
        let [impostors, owners] = [0, 1].map(|kind| {
            let counts = self.totals.iter().zip(copies).map(|(t, c)| t[kind] * c);
            counts.sum::<usize>() as f64
        });
        let point = |[impostors_in, owners_in]: [usize; 2]| Point {
            false_accepts: impostors_in as f64 / impostors,
            false_rejects: 1.0 - owners_in as f64 / owners,
        };
        let mut accepted = [0, 0];
        let mut points = vec![point(accepted)];
        for tied in self.ranked.chunk_by(|a, b| a.0 == b.0) {
            for &(_, account, is_owner) in tied {
                accepted[usize::from(is_owner)] += copies[account];
            }
            points.push(point(accepted));
        }
        Curve(points)
    }
}

impl Curve {
    pub fn equal_error_rate(&self) -> f64 {
        self.false_rejects_where(|p| p.false_accepts - p.false_rejects)
    }

    pub fn false_rejects_at(&self, false_accepts: f64) -> f64 {
        self.false_rejects_where(|p| p.false_accepts - false_accepts)
    }

    /// Interpolates linearly to where `excess`, which rises along the curve, passes zero.
    fn false_rejects_where(&self, excess: impl Fn(&Point) -> f64) -> f64 {
        let first_past = self.0.partition_point(|point| excess(point) <= 0.0);
        let (Some(before), Some(after)) = (self.0[..first_past].last(), self.0.get(first_past))
        else {
            return f64::NAN;
        };
        let share = excess(before) / (excess(before) - excess(after));
        before.false_rejects + share * (after.false_rejects - before.false_rejects)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scores(owner: &[f64], impostor: &[f64]) -> Scores {
        Scores {
            owner: owner.to_vec(),
            impostor: impostor.to_vec(),
        }
    }

    fn curve(owner: &[f64], impostor: &[f64]) -> Curve {
        Ranking::new([&scores(owner, impostor)]).curve()
    }

    #[test]
    fn separate_equal_and_reversed_scores_give_the_extremes() {
        assert_eq!(curve(&[2.0, 3.0], &[0.0, 1.0]).equal_error_rate(), 0.0);
        assert_eq!(curve(&[1.0, 1.0], &[1.0]).equal_error_rate(), 0.5);
        assert_eq!(curve(&[0.0], &[1.0, 2.0]).equal_error_rate(), 1.0);
    }

    #[test]
    fn a_tie_is_crossed_in_a_straight_line() {
        // From (0, 1/2) to (1/4, 0), which meets the diagonal at 1/6.
        let curve = curve(&[1.0, 2.0], &[0.0, 0.0, 0.0, 1.0]);
        assert!((curve.equal_error_rate() - 1.0 / 6.0).abs() < 1e-12);
        assert!((curve.false_rejects_at(0.01) - 0.48).abs() < 1e-12);
    }

    #[test]
    fn counting_an_account_twice_is_like_having_it_twice() {
        let (a, b) = (scores(&[1.0, 4.0], &[2.0]), scores(&[3.0], &[0.0, 5.0]));
        let resampled = Ranking::new([&a, &b]).resampled_curve(&[2, 1]);
        assert_eq!(resampled.0, Ranking::new([&a, &a, &b]).curve().0);
    }
}
