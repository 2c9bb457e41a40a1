//! The published methods other than the distance baselines, a file or folder for each source.
//!
//! What a source leaves open was chosen on GREYC web, NISLAB and BKSD.

mod araujo;
#[cfg(feature = "train")]
pub mod backprop;
mod cloud;
pub mod dichotomy;
pub mod elm;
mod jenkins;
mod moskovitch;
mod norm;
mod svm;
mod teh;
mod timings;
mod tokens;

use anyhow::{Result, ensure};

use super::{Enrolment, Row};
use dichotomy::Rule;
use elm::Wrapper;
use teh::Matcher;

pub(super) const DETECTORS: &[Row] = &[
    ("svm", || Box::new(svm::OneClass)),
    ("jenkins", || Box::new(jenkins::Jenkins)),
    ("tokens", || Box::new(tokens::Tokens)),
    ("gaussian", || Box::new(Matcher::Gaussian)),
    ("direction", || Box::new(Matcher::Direction)),
    ("fusion", || Box::new(Matcher::Fusion)),
    ("araujo", || Box::new(araujo::Araujo)),
    ("moskovitch", || Box::new(moskovitch::Moskovitch)),
    #[cfg(feature = "train")]
    ("backprop", || Box::new(backprop::Plan::default())),
    ("elm-ga", || Box::new(Wrapper::Genetic)),
    ("elm-aco", || Box::new(Wrapper::AntColony)),
    ("m-knn", || Box::new(Rule::Count)),
    ("wm-knn", || Box::new(Rule::RankWeighted)),
    ("t-knn", || Box::new(Rule::Threshold)),
    ("ht-knn", || Box::new(Rule::DistanceWeighted)),
];

fn ensure_company(enrolments: &[Enrolment]) -> Result<()> {
    ensure!(
        enrolments.len() > 1,
        "this method trains on other people's typing, so it needs two subjects or more"
    );
    Ok(())
}

fn latest<T>(items: &[T], count: usize) -> &[T] {
    &items[items.len().saturating_sub(count)..]
}

/// At most `count` of the numbers below `total`, at even steps.
fn evenly(total: usize, count: usize) -> impl Iterator<Item = usize> {
    let count = count.min(total);
    (0..count).map(move |step| step * total / count)
}

/// Zero for no values.
fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (count, sum) = (values.into_iter()).fold((0_u32, 0.0), |(n, sum), v| (n + 1, sum + v));
    sum / f64::from(count.max(1))
}
