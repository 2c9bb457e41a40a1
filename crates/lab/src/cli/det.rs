use std::io::Write;

use anyhow::Result;

use super::data::Data;
use crate::experiment::Experiment;
use crate::roc::Ranking;
use crate::{det, detector, figures};

/// Prints a detection error trade-off plot as SVG, with every subject under one threshold.
#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    data: Data,
    #[command(flatten)]
    experiment: Experiment,
    /// More detectors to draw
    #[arg(long, value_name = "DETECTORS", value_delimiter = ',', value_parser = detector::name_parser())]
    against: Vec<String>,
    #[arg(long, default_value = "Detection error trade-off")]
    title: String,
}

impl Options {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let dataset = self.data.read()?;
        let curve = |detector: &String| {
            let mut experiment = self.experiment.clone();
            experiment.detector.clone_from(detector);
            let outcomes = experiment.run(dataset.clone())?;
            anyhow::ensure!(
                outcomes.iter().any(|o| o.scores.has_both()),
                figures::TOO_LITTLE_DATA
            );
            let ranking = Ranking::new(outcomes.iter().map(|outcome| &outcome.scores));
            Ok((detector::marked(detector), ranking.curve()))
        };
        let detectors = std::iter::once(&self.experiment.detector).chain(&self.against);
        let curves = detectors.map(curve).collect::<Result<Vec<_>>>()?;
        Ok(out.write_all(det::svg(&self.title, &curves)?.as_bytes())?)
    }
}
