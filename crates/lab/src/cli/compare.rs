use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Map, Value, json};

use super::data::Data;
use super::destination::Destination;
use super::output::{self, percent};
use crate::compare::{Comparison, Entry, Plan, report};
use crate::protocol::Protocol;
use crate::weights::Weights;
use crate::{detector, figures};

/// Puts every detector that fits a data set to the same test, and ranks them.
#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    data: Data,
    /// Left out, it is the first of classic, daily and halves that the file has enough typings for
    #[arg(long)]
    protocol: Option<Protocol>,
    /// Only these
    #[arg(long, value_delimiter = ',', value_parser = detector::name_parser())]
    detectors: Vec<String>,
    /// Also write a report with curves, score distributions and each person's error
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Replace the report if it exists
    #[arg(long, requires = "html")]
    force: bool,
    /// Print one JSON object, with rates as fractions
    #[arg(long)]
    json: bool,
    /// How often to resample the subjects for the intervals; 0 leaves them out
    #[arg(long, default_value_t = 1000)]
    resamples: usize,
    #[command(flatten)]
    weights: Weights,
}

impl Options {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let claim = |path| Destination::claim(path, self.force, &self.data.paths());
        let destination = self.html.as_deref().map(claim).transpose()?;
        let is_wanted = |name: &String| self.detectors.is_empty() || self.detectors.contains(name);
        let plan = Plan {
            protocol: self.protocol,
            detectors: (detector::names().map(String::from).filter(is_wanted)).collect(),
            weights: self.weights,
            resamples: self.resamples,
        };
        let comparison = with_progress(&plan, &self.data)?;
        if let Some(destination) = destination {
            let file_name = self.data.path.file_name().unwrap_or_default();
            let page = report::page(&file_name.to_string_lossy(), &comparison)?;
            destination.write(page.as_bytes())?;
        }
        match self.json {
            true => Ok(writeln!(out, "{}", as_json(&comparison))?),
            false => write_table(out, &comparison),
        }
    }
}

/// The bar is drawn on standard error, and only if that is a terminal.
fn with_progress(plan: &Plan, data: &Data) -> Result<Comparison> {
    let dataset = data.read()?;
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {msg}")?;
    let bar = ProgressBar::new(plan.detectors.len() as u64).with_style(style);
    let comparison = plan.run(&dataset, |detector| {
        bar.inc(1);
        bar.set_message(detector.to_owned());
    });
    bar.finish_and_clear();
    comparison
}

fn write_table(out: &mut dyn Write, comparison: &Comparison) -> Result<()> {
    let header = [
        "detector",
        "eer_per_user",
        "eer_one_threshold",
        "frr_at_far_1",
    ];
    let row = |entry: &Entry| {
        std::array::from_fn(|column| match column {
            0 => detector::marked(&entry.detector),
            _ => percent(figures::value(&entry.figures, header[column])),
        })
    };
    writeln!(out, "{}\n", comparison.notes().join("\n"))?;
    output::write_table(out, header, comparison.entries.iter().map(row).collect())?;
    for note in comparison.footnotes() {
        write!(out, "\n{note}\n")?;
    }
    Ok(())
}

fn as_json(comparison: &Comparison) -> Value {
    let entry = |entry: &Entry| {
        let people = (entry.outcomes.iter()).map(|outcome| {
            (
                outcome.subject.clone(),
                json!(outcome.scores.equal_error_rate()),
            )
        });
        let mut object = output::json_object(&entry.figures);
        object.insert("detector".into(), json!(entry.detector));
        let trains_on_others = detector::trains_on_others(&entry.detector);
        object.insert("trains_on_others".into(), trains_on_others.into());
        object.insert("eer_by_subject".into(), Map::from_iter(people).into());
        object
    };
    let skipped = comparison.skipped.iter().flat_map(|skipped| {
        (skipped.detectors.iter()).map(|name| json!({ "detector": name, "reason": skipped.reason }))
    });
    json!({
        "protocol": comparison.protocol.name(),
        "notes": comparison.notes(),
        "detectors": Vec::from_iter(comparison.entries.iter().map(entry)),
        "skipped": Vec::from_iter(skipped),
    })
}
