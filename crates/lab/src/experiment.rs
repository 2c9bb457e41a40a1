//! A protocol, a detector and its settings: everything that a figure depends on besides the data.

use anyhow::{Context, Result, ensure};
use ksd_rhythm::Profile;
use ksd_rhythm::evidence::Preset;

use crate::dataset::Dataset;
use crate::detector::shipped::Shipped;
use crate::figures::Outcome;
use crate::protocol::Protocol;
use crate::protocol::record::Terms;
use crate::weights::Weights;
use crate::{content, detector};

#[derive(Clone, clap::Args)]
pub struct Experiment {
    #[arg(long)]
    pub protocol: Protocol,
    #[arg(long, default_value = detector::DEFAULT, value_parser = detector::name_parser())]
    pub detector: String,
    /// For the protocols that run the decision: balanced, strict or a number
    #[arg(long, default_value = "balanced", allow_negative_numbers = true, value_parser = threshold)]
    pub threshold: f32,
    #[command(flatten)]
    pub weights: Weights,
}

impl Experiment {
    /// Of the verifier as it ships.
    pub fn new(protocol: Protocol) -> Self {
        Self {
            protocol,
            detector: detector::DEFAULT.to_owned(),
            threshold: Preset::default().threshold(),
            weights: Weights::default(),
        }
    }

    pub fn run(&self, dataset: Dataset) -> Result<Vec<Outcome>> {
        let is_default = self.detector == detector::DEFAULT;
        ensure!(
            is_default || !self.protocol.runs_the_decision(),
            "this protocol runs the module's own decision, so it needs --detector default"
        );
        ensure!(
            is_default || self.weights.weights.is_none(),
            "--weights is for --detector default"
        );
        let is_text = content::is_free_text(&dataset);
        let mut outcomes = Vec::new();
        for (subjects, verifier) in self.weights.assign(dataset)? {
            let blank = Profile::judged_by(verifier);
            let mut detector = match is_default {
                true => Box::new(Shipped {
                    blank: blank.clone(),
                }),
                false => detector::named(&self.detector)?,
            };
            if is_text {
                detector = detector
                    .for_free_text()
                    .context(detector::NEEDS_A_PASSWORD)?;
            }
            let threshold = self.threshold;
            outcomes.extend(self.protocol.run(
                &subjects,
                &*detector,
                &Terms { blank, threshold },
            )?);
            // Freeing a large set takes a tenth as long as a baseline's whole run.
            rayon::spawn(|| drop(subjects));
        }
        Ok(outcomes)
    }
}

pub fn threshold(text: &str) -> Result<f32, &'static str> {
    match text {
        "balanced" => Ok(Preset::Balanced.threshold()),
        "strict" => Ok(Preset::Strict.threshold()),
        _ => (text.parse().ok())
            .filter(|number: &f32| number.is_finite())
            .ok_or("expected balanced, strict or a number"),
    }
}
