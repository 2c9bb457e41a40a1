//! Which identifier to train, and how.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use serde::Serialize;

use crate::dataset::Dataset;
use crate::identify::Identifier;

#[derive(clap::Args)]
pub struct Method {
    #[arg(long, value_enum, default_value_t = Name::Densities)]
    method: Name,
    /// For the LSTM [default: 250]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    epochs: Option<u32>,
    /// For the LSTM's first weights and its order of windows [default: 1]
    #[arg(long)]
    seed: Option<u64>,
    /// Draw the LSTM's loss and accuracy by epoch here, as SVG
    #[arg(long, value_name = "FILE")]
    curves: Option<PathBuf>,
    /// Replace files that exist
    #[arg(long)]
    pub force: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Name {
    /// Timing densities by key and by pair of keys
    Densities,
    /// The LSTM tutorial's network. It is fastest with RAYON_NUM_THREADS=1
    #[cfg(feature = "train")]
    Lstm,
}

#[derive(Serialize)]
pub struct Effort {
    pub training_seconds: f64,
    /// Of gradient descent.
    steps: usize,
}

impl Method {
    /// `taken` are the command's other files.
    #[cfg_attr(not(feature = "train"), expect(unused_variables))]
    pub fn train(&self, dataset: &Dataset, taken: &[PathBuf]) -> Result<(Identifier, Effort)> {
        let start = Instant::now();
        let (identifier, steps) = match self.method {
            Name::Densities => {
                let is_plain =
                    self.epochs.is_none() && self.seed.is_none() && self.curves.is_none();
                ensure!(
                    is_plain,
                    "--epochs, --seed and --curves go with --method lstm"
                );
                (Identifier::by_densities(dataset)?, 0)
            }
            #[cfg(feature = "train")]
            Name::Lstm => self.train_lstm(dataset, taken)?,
        };
        let effort = Effort {
            training_seconds: start.elapsed().as_secs_f64(),
            steps,
        };
        Ok((identifier, effort))
    }

    #[cfg(feature = "train")]
    fn train_lstm(&self, dataset: &Dataset, taken: &[PathBuf]) -> Result<(Identifier, usize)> {
        use crate::cli::{destination::Destination, output::percent};
        use crate::identify::lstm::{self, Schedule};

        let claim = |path| Destination::claim(path, self.force, taken);
        let curves = self.curves.as_deref().map(claim).transpose()?;
        let schedule = Schedule {
            epochs: self.epochs.unwrap_or(lstm::EPOCHS),
            seed: self.seed.unwrap_or(1),
        };
        let mut epochs = Vec::new();
        let identifier = Identifier::by_lstm(dataset, schedule, |epoch| {
            epochs.push(epoch);
            let (done, all) = (epochs.len(), schedule.epochs);
            let (loss, accuracy) = (epoch.loss, percent(epoch.accuracy));
            eprintln!("epoch {done} of {all}: loss {loss:.4}, accuracy {accuracy}");
        })?;
        if let Some(curves) = curves {
            curves.write(lstm::curves::svg(&epochs)?.as_bytes())?;
        }
        Ok((identifier, epochs.iter().map(|epoch| epoch.steps).sum()))
    }
}
