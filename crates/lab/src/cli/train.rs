use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::dataset::FOLDS;
use crate::training::corpus::Corpus;
use crate::training::{self, Plan};
use crate::weights;

/// Trains the verifier on GREYC web, GREYC-NISLAB and BKSD. The defaults give the shipped weights.
///
/// It is fastest with RAYON_NUM_THREADS=1, and gives the same weights either way.
#[derive(clap::Args)]
pub struct Options {
    /// The directory that holds the public sets as typing CSVs
    #[arg(value_name = "DATA")]
    directory: PathBuf,
    #[command(flatten)]
    targets: Targets,
    #[command(flatten)]
    plan: Plan,
}

#[derive(clap::Args)]
#[group(required = true, multiple = true)]
struct Targets {
    /// Train on every subject, and write the weights here
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Train three times, each without a third of the subjects, and write those weights here
    #[arg(long, value_name = "DIR")]
    left_out: Option<PathBuf>,
}

impl Options {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let corpus = Corpus::read(&self.directory)?;
        if let Some(path) = &self.targets.out {
            self.train(&corpus, path, out)?;
        }
        if let Some(directory) = &self.targets.left_out {
            fs::create_dir_all(directory).with_context(|| cannot_write(directory))?;
            for fold in 0..FOLDS {
                let path = weights::without_fold(directory, fold);
                self.train(&corpus.without_fold(fold), &path, out)?;
            }
        }
        Ok(())
    }

    fn train(&self, corpus: &Corpus, path: &Path, out: &mut dyn Write) -> Result<()> {
        // A bad path shows now and not after minutes, and what is there stays until the end.
        let probe = File::options().create(true).append(true).open(path);
        probe.with_context(|| cannot_write(path))?;
        let progress = |number, loss| {
            eprintln!("network {number} of {}: loss {loss:.4}", self.plan.networks);
        };
        let weights = training::train(corpus, self.plan, progress)?;
        fs::write(path, weights).with_context(|| cannot_write(path))?;
        Ok(writeln!(out, "wrote {}", path.display())?)
    }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
