//! Mean, variance, skewness and kurtosis in constant space, by Pébay's one-pass updates.

use serde::{Deserialize, Serialize};

/// In square seconds. On a coarse keyboard a timing may not have varied at all.
const LEAST_VARIANCE: f32 = 0.002 * 0.002;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Moments {
    count: u32,
    mean: f32,
    /// Of the second, third and fourth powers of the departures from the mean.
    sums: [f32; 3],
}

opaque_debug!(Moments);

impl Moments {
    pub fn add(&mut self, value: f32) {
        self.count = self.count.saturating_add(1);
        let n = self.count as f32;
        let [second, third, fourth] = self.sums;
        let step = (value - self.mean) / n;
        let square = step * step * n * (n - 1.0);
        self.mean += step;
        self.sums = [
            second + square,
            third + square * step * (n - 2.0) - 3.0 * step * second,
            fourth + step * step * (square * (n * n - 3.0 * n + 3.0) + 6.0 * second)
                - 4.0 * step * third,
        ];
    }

    pub fn count(&self) -> u32 {
        self.count
    }

    pub fn mean(&self) -> f32 {
        self.mean
    }

    pub fn variance(&self) -> f32 {
        self.central(0)
    }

    pub fn deviation(&self) -> f32 {
        self.variance().max(LEAST_VARIANCE).sqrt()
    }

    pub fn skewness(&self) -> f32 {
        self.central(1) / self.deviation().powi(3)
    }

    /// The excess over a normal distribution's.
    pub fn kurtosis(&self) -> f32 {
        self.central(2) / self.deviation().powi(4) - 3.0
    }

    /// How far the four moments have moved from `before`, as a mean of relative changes.
    ///
    /// A mean flight and a skewness can be zero, so each is taken against a size that cannot.
    pub fn departure_from(&self, before: &Self) -> f32 {
        let changes = [
            (self.mean - before.mean) / before.deviation(),
            (self.variance() - before.variance()) / before.deviation().powi(2),
            (self.skewness() - before.skewness()) / (before.skewness().abs() + 1.0),
            (self.kurtosis() - before.kurtosis()) / (before.kurtosis() + 3.0).max(1.0),
        ];
        changes.iter().map(|change| change.abs()).sum::<f32>() / 4.0
    }

    fn central(&self, index: usize) -> f32 {
        self.sums[index] / self.count.max(1) as f32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_pass_agrees_with_two_even_far_from_zero() {
        let mut rng = fastrand::Rng::with_seed(1);
        let values: Vec<f32> = (0..20_000).map(|_| 2.5 + 0.1 * rng.f32().powi(3)).collect();
        let mut moments = Moments::default();
        values.iter().for_each(|&value| moments.add(value));

        let average = |of: &dyn Fn(f64) -> f64| {
            values.iter().map(|&v| of(v.into())).sum::<f64>() / values.len() as f64
        };
        let mean = average(&|v| v);
        let [second, third, fourth] = [2, 3, 4].map(|power| average(&|v| (v - mean).powi(power)));
        for (one_pass, two_pass) in [
            (moments.mean(), mean),
            (moments.variance(), second),
            (moments.skewness(), third / second.powf(1.5)),
            (moments.kurtosis() + 3.0, fourth / second.powi(2)),
        ] {
            assert!(
                (f64::from(one_pass) / two_pass - 1.0).abs() < 2e-3,
                "{one_pass} {two_pass}"
            );
        }
    }

    #[test]
    fn a_timing_that_never_varied_departs_by_a_finite_amount() {
        let mut before = Moments::default();
        (0..10).for_each(|_| before.add(0.08));
        let mut after = before;
        after.add(0.096);
        assert!((0.1..100.0).contains(&after.departure_from(&before)));
    }
}
