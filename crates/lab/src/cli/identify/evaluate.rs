use std::io::Write;

use anyhow::Result;
use serde::Serialize;

use super::method::{Effort, Method};
use crate::cli::data::Data;
use crate::cli::output::percent;
use crate::identify::evaluation::{Outcome, Split};

/// Trains on each person's earlier sessions, and names the typist of the last third.
#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    data: Data,
    #[command(flatten)]
    method: Method,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    outcome: Outcome,
    #[serde(flatten)]
    effort: Effort,
}

impl Options {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let split = Split::new(&self.data.read()?)?;
        let (identifier, effort) = self.method.train(&split.training, &self.data.paths())?;
        let outcome = split.test(&identifier)?;
        if self.json {
            let report = serde_json::to_string(&Report { outcome, effort })?;
            return Ok(writeln!(out, "{report}")?);
        }
        let (typists, seconds) = (outcome.typists, effort.training_seconds);
        writeln!(out, "{typists} typists, learnt in {seconds:.2} s")?;
        for (what, wrong, all) in [
            ("sessions", outcome.misnamed_sessions, outcome.sessions),
            ("single windows", outcome.misnamed_windows, outcome.windows),
        ] {
            let share = percent(wrong as f64 / all as f64);
            writeln!(out, "{what} misnamed: {wrong} of {all}, {share}")?;
        }
        Ok(())
    }
}
