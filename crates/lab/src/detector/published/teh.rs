//! Teh, Yue and Teoh: a Gaussian score, a direction similarity, and their fusion.

use anyhow::Result;

use super::mean;
use super::norm::Norms;
use super::timings::{ROUNDING, Timing, Timings};
use crate::dataset::Recording;
use crate::detector::{Detector, Enrolment, Model, enrol_each};

/// In a fusion. The direction has the rest.
const GAUSSIAN_WEIGHT: f64 = 0.75;

#[derive(Clone, Copy)]
pub enum Matcher {
    Gaussian,
    Direction,
    Fusion,
}

impl Detector for Matcher {
    fn enrol(&self, enrolments: &[Enrolment]) -> Result<Vec<Box<dyn Model>>> {
        enrol_each(enrolments, |typings| {
            let (length, enrolled) = Timings::usual(typings)?;
            let norms =
                |timing| Norms::of(&Vec::from_iter(enrolled.iter().map(|t| t.series(timing))));
            Some(Template {
                matcher: *self,
                length,
                norms: Timing::ALL.map(norms),
            })
        })
    }
}

struct Template {
    matcher: Matcher,
    length: usize,
    norms: [Norms; 4],
}

impl Model for Template {
    fn compare(&self, probe: &Recording) -> Option<f64> {
        let timings = Timings::aligned(probe, self.length)?;
        let features = Timing::ALL.map(|timing| timings.series(timing));
        let by = |matcher: fn(&Norms, &[f64]) -> f64| {
            (self.norms.iter().zip(&features)).map(move |(norms, series)| matcher(norms, series))
        };
        Some(match self.matcher {
            Matcher::Gaussian => mean(by(gaussian)),
            Matcher::Direction => mean(by(direction)),
            Matcher::Fusion => fusion(&Vec::from_iter(by(gaussian).zip(by(direction)))),
        })
    }
}

/// From each feature's two matches. The first layer sums each matcher over the features, and both
/// matchers for each feature. The second multiplies within each of those, and takes their mean.
fn fusion(matches: &[(f64, f64)]) -> f64 {
    let weights = (GAUSSIAN_WEIGHT, 1.0 - GAUSSIAN_WEIGHT);
    let by_matcher = mean(matches.iter().map(|m| m.0)).powf(weights.0)
        * mean(matches.iter().map(|m| m.1)).powf(weights.1);
    let by_feature = matches.iter().map(|m| weights.0 * m.0 + weights.1 * m.1);
    let by_feature = by_feature.product::<f64>().powf(1.0 / matches.len() as f64);
    mean([by_matcher, by_feature])
}

fn gaussian(norms: &Norms, series: &[f64]) -> f64 {
    mean(norms.z_scores(series).map(|z| (-z * z / 2.0).exp()))
}

fn direction(norms: &Norms, series: &[f64]) -> f64 {
    let sign = |step: f64| (step > ROUNDING, step < -ROUNDING);
    let usual = (norms.0.windows(2)).map(|pair| sign(pair[1].mean - pair[0].mean));
    let typed = series.windows(2).map(|pair| sign(pair[1] - pair[0]));
    mean(
        usual
            .zip(typed)
            .map(|(usual, typed)| f64::from(usual == typed)),
    )
}
