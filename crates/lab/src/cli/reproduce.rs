use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::json;

use super::data::Data;
use super::destination::Destination;
use super::output::{percent, write_table};
use crate::det::Axes;
use crate::detector::{OTHERS_MARK, OTHERS_NOTE, marked};
#[cfg(feature = "train")]
use crate::reproduce::backprop;
use crate::reproduce::{elm, pace};

/// Runs the experiment of a method's own source on a data set.
#[derive(clap::Args)]
pub struct Options {
    #[command(subcommand)]
    source: Source,
    /// Print one JSON object, with rates as fractions
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Source {
    /// Seven people with seven typings each, by hidden size, training error and alpha
    #[cfg(feature = "train")]
    Backprop(Data),
    /// How many features the genetic and the ant-colony wrapper keep
    Elm(Data),
    /// The four ROC procedures on long text after weak and strong training, and accuracy by k
    Pace {
        #[command(flatten)]
        data: Data,
        /// Also draw the ROC curves, into weak.svg and strong.svg here
        #[arg(long, value_name = "DIR")]
        plots: Option<PathBuf>,
        /// Replace those files if they exist
        #[arg(long, requires = "plots")]
        force: bool,
    },
}

impl Options {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        match &self.source {
            #[cfg(feature = "train")]
            Source::Backprop(data) => {
                self.print(out, backprop::sweeps(&data.read()?)?, write_sweeps)
            }
            Source::Elm(data) => self.print(out, elm::selections(&data.read()?)?, write_selections),
            Source::Pace { data, plots, force } => {
                let experiments = pace::experiments(&data.read()?)?;
                if let Some(directory) = plots {
                    (draw(directory, &experiments, *force))
                        .with_context(|| format!("cannot write to {}", directory.display()))?;
                }
                self.print(out, experiments, write_experiments)
            }
        }
    }

    /// Each of these methods trains on other people's typing.
    fn print<T: Serialize>(
        &self,
        out: &mut dyn Write,
        results: Vec<T>,
        write_text: fn(&mut dyn Write, &[T]) -> Result<()>,
    ) -> Result<()> {
        if self.json {
            let object = json!({ "trains_on_others": true, "results": results });
            return Ok(writeln!(out, "{object}")?);
        }
        write_text(out, &results)?;
        Ok(writeln!(out, "\n{OTHERS_MARK} {OTHERS_NOTE}")?)
    }
}

#[cfg(feature = "train")]
fn write_sweeps(out: &mut dyn Write, rows: &[backprop::Row]) -> Result<()> {
    let cells = |row: &backprop::Row| {
        [
            row.hidden.to_string(),
            row.training_error.to_string(),
            row.alpha.to_string(),
            percent(row.rates.frr),
            percent(row.rates.far),
        ]
    };
    for (index, sweep) in rows.chunk_by(|a, b| a.sweep == b.sweep).enumerate() {
        let gap = if index == 0 { "" } else { "\n" };
        writeln!(out, "{gap}{} by {}", marked("backprop"), sweep[0].sweep)?;
        let header = ["hidden", "training_error", "alpha", "frr", "far"];
        write_table(out, header, sweep.iter().map(cells).collect())?;
    }
    Ok(())
}

fn write_selections(out: &mut dyn Write, rows: &[elm::Row]) -> Result<()> {
    let cells = |row: &elm::Row| {
        let [chosen, all] = [row.features_chosen, row.features].map(|mean| format!("{mean:.1}"));
        [marked(row.detector), chosen, all]
    };
    let header = ["detector", "features_chosen", "features"];
    Ok(write_table(out, header, rows.iter().map(cells).collect())?)
}

fn write_experiments(out: &mut dyn Write, experiments: &[pace::Experiment]) -> Result<()> {
    for (index, experiment) in experiments.iter().enumerate() {
        let gap = if index == 0 { "" } else { "\n" };
        writeln!(out, "{gap}After {} training\n", experiment.training)?;
        let errors = (experiment.procedures.iter()).map(|p| [marked(p.detector), percent(p.eer)]);
        write_table(out, ["detector", "eer"], errors.collect())?;
        writeln!(out)?;
        let votes = experiment.by_k.iter().map(|pace::Vote { k, rates }| {
            let [accuracy, frr, far] = [rates.accuracy, rates.frr, rates.far].map(percent);
            [k.to_string(), accuracy, frr, far]
        });
        write_table(out, ["k", "accuracy", "frr", "far"], votes.collect())?;
        let trivial = percent(experiment.accuracy_of_always_refusing);
        writeln!(out, "Refusing every pair has an accuracy of {trivial}.")?;
    }
    Ok(())
}

fn draw(directory: &Path, experiments: &[pace::Experiment], force: bool) -> Result<()> {
    fs::create_dir_all(directory)?;
    for pace::Experiment {
        training,
        procedures,
        ..
    } in experiments
    {
        let names: Vec<_> = procedures.iter().map(|p| marked(p.detector)).collect();
        let curves = procedures.iter().map(|procedure| &procedure.curve);
        let curves: Vec<_> = names.iter().map(String::as_str).zip(curves).collect();
        let svg = Axes::Roc.svg(&format!("After {training} training"), &curves, (620, 600))?;
        let path = directory.join(format!("{training}.svg"));
        Destination::claim(&path, force, &[])?.write(svg.as_bytes())?;
    }
    Ok(())
}
