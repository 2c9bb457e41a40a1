use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;

use super::output::percent;
use crate::calibration::{Calibration, RATES};
use crate::experiment;

/// Prints what each threshold lets in, on training subjects who were left out.
#[derive(clap::Args)]
pub struct Options {
    /// The directory that holds the public sets as typing CSVs
    #[arg(value_name = "DATA")]
    directory: PathBuf,
    /// The weights from `train --left-out`
    #[arg(long, value_name = "DIR")]
    left_out: PathBuf,
    #[arg(
        long,
        value_delimiter = ',',
        allow_hyphen_values = true,
        default_value = "-2,-1,0,1,2,3,4,5",
        value_parser = experiment::threshold,
    )]
    thresholds: Vec<f32>,
}

impl Options {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let calibration = Calibration::new(&self.directory, &self.left_out)?;
        let columns = |cells: [String; _]| cells.map(|cell| format!("{cell:>13}")).concat();
        writeln!(out, "threshold{}", columns(RATES.map(str::to_owned)))?;
        for threshold in self.thresholds {
            let rates = calibration.at(threshold)?;
            writeln!(out, "{threshold:9.2}{}", columns(rates.map(percent)))?;
        }
        Ok(())
    }
}
