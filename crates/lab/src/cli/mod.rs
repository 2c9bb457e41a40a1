//! The command line. Each command has a file with its options and its `run`.

mod breakdown;
mod calibrate;
#[cfg(feature = "methods")]
mod compare;
mod convert;
mod data;
mod destination;
mod det;
mod evaluate;
mod forge;
mod identify;
mod output;
mod record;
#[cfg(feature = "methods")]
mod reproduce;
mod score;
#[cfg(feature = "serve")]
mod serve;
mod speed;
#[cfg(feature = "train")]
mod train;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

/// Measures keystroke verifiers on recorded typing, and trains the one that ksd ships.
#[derive(Parser)]
#[command(name = "ksd-lab", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Score(score::Options),
    Evaluate(evaluate::Options),
    #[cfg(feature = "methods")]
    Compare(compare::Options),
    #[cfg(feature = "methods")]
    Reproduce(reproduce::Options),
    Forge(forge::Options),
    Convert(convert::Options),
    Record(record::Options),
    Identify(identify::Options),
    #[cfg(feature = "serve")]
    Serve(serve::Options),
    Breakdown(breakdown::Options),
    Det(det::Options),
    Speed(speed::Options),
    Calibrate(calibrate::Options),
    #[cfg(feature = "train")]
    Train(train::Options),
}

pub fn main() -> ExitCode {
    let Err(error) = run(Cli::parse().command, &mut io::stdout().lock()) else {
        return ExitCode::SUCCESS;
    };
    // A reader such as `head` may stop listening early.
    let cause = error.downcast_ref::<io::Error>();
    if cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    eprintln!("ksd-lab: {error:#}");
    ExitCode::FAILURE
}

fn run(command: Command, out: &mut dyn Write) -> Result<()> {
    match command {
        Command::Score(options) => options.run(out),
        Command::Evaluate(options) => options.run(out),
        #[cfg(feature = "methods")]
        Command::Compare(options) => options.run(out),
        #[cfg(feature = "methods")]
        Command::Reproduce(options) => options.run(out),
        Command::Forge(options) => options.run(out),
        Command::Convert(options) => options.run(out),
        Command::Record(options) => options.run(out),
        Command::Identify(options) => options.run(out),
        #[cfg(feature = "serve")]
        Command::Serve(options) => options.run(out),
        Command::Breakdown(options) => options.run(out),
        Command::Det(options) => options.run(out),
        Command::Speed(options) => options.run(out),
        Command::Calibrate(options) => options.run(out),
        #[cfg(feature = "train")]
        Command::Train(options) => options.run(out),
    }
}
