//! Files of weights, and testing each subject with weights that never saw them.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ksd_rhythm::verifier::Verifier;

use crate::dataset::{Dataset, FOLDS};

/// Which weights the `default` detector runs with. With neither option, the shipped ones.
#[derive(Clone, Default, clap::Args)]
#[group(multiple = false)]
pub struct Weights {
    /// Use these weights from `train` in place of the shipped ones
    #[arg(long, value_name = "FILE")]
    pub weights: Option<PathBuf>,
    /// Test each third of the subjects on its own, with the weights from `train --left-out` that
    /// never saw it
    #[arg(long, value_name = "DIR")]
    pub left_out: Option<PathBuf>,
}

impl Weights {
    pub fn left_out(directory: &Path) -> Self {
        Self {
            weights: None,
            left_out: Some(directory.to_owned()),
        }
    }

    /// The subjects in groups, each with the verifier that is to judge it.
    pub fn assign(&self, dataset: Dataset) -> Result<Vec<(Dataset, Verifier)>> {
        let Some(directory) = &self.left_out else {
            let verifier = self.weights.as_deref().map(read).transpose()?;
            return Ok(vec![(dataset, verifier.unwrap_or_default())]);
        };
        let group = |fold| {
            let subjects = dataset.only(|subject| subject.fold() == fold);
            Ok((subjects, read(&without_fold(directory, fold))?))
        };
        (0..FOLDS).map(group).collect()
    }
}

pub fn without_fold(directory: &Path, fold: usize) -> PathBuf {
    directory.join(format!("without-fold-{fold}.weights"))
}

fn read(path: &Path) -> Result<Verifier> {
    let name = path.display();
    let bytes = fs::read(path).with_context(|| format!("cannot read {name}"))?;
    Verifier::from_bytes(&bytes)
        .with_context(|| format!("{name} does not hold weights for this version's network"))
}
