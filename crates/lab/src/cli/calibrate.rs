use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;

use super::output::{percent, write_table};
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
        let cells = |threshold: f32| {
            let [impostor_in, first_try, fallback] = calibration.at(threshold)?.map(percent);
            Ok([threshold.to_string(), impostor_in, first_try, fallback])
        };
        let rows = self
            .thresholds
            .into_iter()
            .map(cells)
            .collect::<Result<_>>()?;
        Ok(write_table(
            out,
            ["threshold", RATES[0], RATES[1], RATES[2]],
            rows,
        )?)
    }
}
