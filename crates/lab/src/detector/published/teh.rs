//! Teh, Yue and Teoh: a Gaussian score, a direction similarity, and their fusion.

use anyhow::Result;

use super::mean;
use super::norm::Norms;
use super::timings::{Timing, Timings};
use crate::dataset::Recording;
use crate::detector::{Detector, Enrolment, Model, enrol_each};
use crate::tune;

/// Half a microsecond: a smaller step between two timings is rounding, and has no direction.
const LEVEL: f64 = 5e-7;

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
            Matcher::Fusion => {
                let weight = tune!("GAUSS", 0.7);
                let of_one_matcher =
                    mean(by(gaussian)).powf(weight) * mean(by(direction)).powf(1.0 - weight);
                let both = |(g, d): (f64, f64)| weight * g + (1.0 - weight) * d;
                let of_one_feature: f64 = by(gaussian).zip(by(direction)).map(both).product();
                mean([of_one_matcher, of_one_feature.powf(0.25)])
            }
        })
    }
}

fn gaussian(norms: &Norms, series: &[f64]) -> f64 {
    mean(norms.z_scores(series).map(|z| (-z * z / 2.0).exp()))
}

fn direction(norms: &Norms, series: &[f64]) -> f64 {
    let sign = |step: f64| (step > LEVEL, step < -LEVEL);
    let usual = (norms.0.windows(2)).map(|pair| sign(pair[1].mean - pair[0].mean));
    let typed = series.windows(2).map(|pair| sign(pair[1] - pair[0]));
    mean(
        usual
            .zip(typed)
            .map(|(usual, typed)| f64::from(usual == typed)),
    )
}
