use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use clap::builder::PossibleValuesParser;
use ksd_rhythm::Profile;
use ksd_rhythm::evidence::Preset;

use super::output;
use crate::protocol::record::Terms;
use crate::protocol::{login, scoring, swap};
use crate::{detector, figures, input};

/// Runs a protocol on a data set, and prints its error rates with 95% confidence intervals.
#[derive(clap::Args)]
pub struct Options {
    /// A typing CSV, or a file in the CMU layout
    data: PathBuf,
    #[arg(long)]
    protocol: Protocol,
    #[arg(long, default_value = detector::DEFAULT, value_parser = PossibleValuesParser::new(detector::names()))]
    detector: String,
    #[arg(long, allow_negative_numbers = true)]
    threshold: Option<f32>,
    /// How often to resample the subjects for the intervals
    #[arg(long, default_value_t = 1000)]
    resamples: usize,
    /// Print one JSON object, with rates as fractions
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Protocol {
    Classic,
    Daily,
    Few,
    Login,
    Swap,
}

impl Options {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let dataset = input::dataset(&self.data)?;
        let detector = detector::named(&self.detector)?;
        ensure!(
            self.detector == detector::DEFAULT
                || !matches!(self.protocol, Protocol::Login | Protocol::Swap),
            "this protocol runs the module's own decision, so it needs --detector default"
        );
        let terms = Terms {
            blank: Profile::default(),
            threshold: self.threshold.unwrap_or(Preset::default().threshold()),
        };
        let outcomes = match self.protocol {
            Protocol::Classic => scoring::run(&dataset, &scoring::classic(&dataset), &*detector)?,
            Protocol::Daily => scoring::run(&dataset, &scoring::daily(&dataset), &*detector)?,
            Protocol::Few => scoring::run(&dataset, &scoring::few(&dataset), &*detector)?,
            Protocol::Login => login::run(&dataset, &terms),
            Protocol::Swap => swap::run(&dataset, &terms),
        };
        let figures = figures::summarise(&outcomes, self.resamples)?;
        if self.json {
            let mut object = output::json_object(&figures);
            object.insert("subjects".into(), outcomes.len().into());
            writeln!(out, "{}", serde_json::Value::from(object))?;
        } else {
            writeln!(out, "{} subjects", outcomes.len())?;
            output::write_figures(out, &figures)?;
        }
        Ok(())
    }
}
