use std::io::Write;

use anyhow::Result;
use serde_json::Value;

use super::data::Data;
use super::output;
use crate::detector::{self, OTHERS_NOTE};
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
        let trains_on_others = detector::trains_on_others(&self.experiment.detector);
        if !self.json {
            writeln!(out, "{} subjects", outcomes.len())?;
            if trains_on_others {
                writeln!(out, "{OTHERS_NOTE}")?;
            }
            return Ok(output::write_figures(out, &figures)?);
        }
        let mut object = output::json_object(&figures);
        object.insert("protocol".into(), self.experiment.protocol.name().into());
        object.insert("trains_on_others".into(), trains_on_others.into());
        object.insert("detector".into(), self.experiment.detector.into());
        object.insert("subjects".into(), outcomes.len().into());
        Ok(writeln!(out, "{}", Value::from(object))?)
    }
}
