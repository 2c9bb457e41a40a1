use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;

use crate::dataset::Dataset;
use crate::input;

/// The data set that a command works on.
#[derive(clap::Args)]
pub struct Data {
    /// Typings in any layout that `convert` reads
    #[arg(value_name = "FILE")]
    pub path: PathBuf,
    /// Make a longer password: follow each typing with the same person's in this file
    #[arg(long, value_name = "FILE")]
    join: Vec<PathBuf>,
    /// For a file without sessions: count every N typings of a subject as one
    #[arg(long, value_name = "N")]
    sessions_of: Option<NonZeroUsize>,
}

impl Data {
    pub fn paths(&self) -> Vec<PathBuf> {
        [std::slice::from_ref(&self.path), &self.join].concat()
    }

    pub fn read(&self) -> Result<Dataset> {
        let mut dataset = input::dataset(&self.path)?;
        for path in &self.join {
            dataset = dataset.joined(input::dataset(path)?);
        }
        Ok(match self.sessions_of {
            Some(size) => dataset.in_sessions_of(size),
            None => dataset,
        })
    }
}
