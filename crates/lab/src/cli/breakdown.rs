use std::io::Write;

use anyhow::{Result, ensure};

use super::data::Data;
use super::output::{percent, write_table};
use crate::breakdown::{self, By, Row};
use crate::experiment;
use crate::figures::TOO_LITTLE_DATA;
use crate::weights::Weights;

/// Splits the default detector's errors under the daily protocol by password length or history size.
#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    data: Data,
    #[arg(long)]
    by: By,
    /// balanced, strict or a number
    #[arg(long, default_value = "balanced", allow_negative_numbers = true, value_parser = experiment::threshold)]
    threshold: f32,
    #[command(flatten)]
    weights: Weights,
}

impl Options {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let rows = breakdown::rows(self.data.read()?, self.by, &self.weights, self.threshold)?;
        ensure!(!rows.is_empty(), TOO_LITTLE_DATA);
        let header = [
            "",
            "accounts",
            "eer_one_threshold",
            "frr",
            "far",
            "owners_near_threshold",
        ];
        let cells = |row: Row| {
            [
                row.group,
                row.accounts.to_string(),
                percent(row.equal_error_rate),
                percent(row.false_rejects),
                percent(row.false_accepts),
                percent(row.owners_near_threshold),
            ]
        };
        Ok(write_table(
            out,
            header,
            rows.into_iter().map(cells).collect(),
        )?)
    }
}
