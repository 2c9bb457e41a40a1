//! Shanmugapriya and Padmavathi's comparison: how many features each wrapper keeps.

use anyhow::{Result, ensure};
use rayon::prelude::*;
use serde::Serialize;

use crate::content::is_free_text;
use crate::dataset::Dataset;
use crate::detector::published::elm::Wrapper;
use crate::detector::{Enrolment, NEEDS_A_PASSWORD, enrolments, ensure_passwords};

/// Each is a mean over the subjects.
#[derive(Serialize)]
pub struct Row {
    pub detector: &'static str,
    pub features_chosen: f64,
    pub features: f64,
}

pub fn selections(dataset: &Dataset) -> Result<Vec<Row>> {
    ensure!(!is_free_text(dataset), NEEDS_A_PASSWORD);
    let everybody = enrolments(&dataset.subjects);
    ensure_passwords(&everybody)?;
    let row = |(detector, wrapper): (_, Wrapper)| {
        let chosen = |own: &Enrolment| Some(wrapper.train(own, &everybody)?.chosen());
        let (chosen, all): (Vec<_>, Vec<_>) = everybody.par_iter().filter_map(chosen).unzip();
        ensure!(
            chosen.len() > 1,
            "this experiment needs two subjects or more"
        );
        let mean = |counts: &[usize]| counts.iter().sum::<usize>() as f64 / counts.len() as f64;
        Ok(Row {
            detector,
            features_chosen: mean(&chosen),
            features: mean(&all),
        })
    };
    let wrappers = [
        ("elm-ga", Wrapper::Genetic),
        ("elm-aco", Wrapper::AntColony),
    ];
    wrappers.into_iter().map(row).collect()
}
