use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use ksd_rhythm::evidence::Preset;

use super::output::percent;
use crate::{forgery, input};

/// Searches for one made-up rhythm that passes at many accounts, and tries it on others.
#[derive(clap::Args)]
pub struct Options {
    /// A typing CSV, or a file in the CMU layout
    data: PathBuf,
    /// How many changes each search tries
    #[arg(long, default_value_t = 1500)]
    steps: usize,
}

impl Options {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let scores = forgery::scores(&input::dataset(&self.data)?, self.steps)?;
        for (name, preset) in [("balanced", Preset::Balanced), ("strict", Preset::Strict)] {
            let passed = scores.iter().filter(|score| **score >= preset.threshold());
            let share = passed.count() as f64 / scores.len() as f64;
            writeln!(
                out,
                "{name}: passes at {} of {} accounts",
                percent(share),
                scores.len()
            )?;
        }
        Ok(())
    }
}
