use std::io::Write;

use anyhow::Result;
use clap::ValueEnum;
use serde_json::Value;

use super::data::Data;
use super::output;
use crate::experiment::Experiment;
use crate::figures;

/// Runs a protocol on a data set, and prints its rates with 95% confidence intervals.
#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    data: Data,
    #[command(flatten)]
    experiment: Experiment,
    /// How often to resample the subjects for the intervals; 0 leaves them out
    #[arg(long, default_value_t = 1000)]
    resamples: usize,
    /// Print one JSON object, with rates as fractions
    #[arg(long)]
    json: bool,
}

impl Options {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let outcomes = self.experiment.run(self.data.read()?)?;
        let figures = figures::summarise(&outcomes, self.resamples)?;
        if !self.json {
            writeln!(out, "{} subjects", outcomes.len())?;
            return Ok(output::write_figures(out, &figures)?);
        }
        let protocol = self.experiment.protocol.to_possible_value();
        let mut object = output::json_object(&figures);
        object.insert(
            "protocol".into(),
            protocol.as_ref().map(|p| p.get_name()).into(),
        );
        object.insert("detector".into(), self.experiment.detector.into());
        object.insert("subjects".into(), outcomes.len().into());
        Ok(writeln!(out, "{}", Value::from(object))?)
    }
}
