mod evaluate;
mod method;
mod train;
mod who;

use std::io::Write;

use anyhow::Result;

/// Learns people's free text, and names the typist of a new recording.
#[derive(clap::Args)]
pub struct Options {
    #[command(subcommand)]
    step: Step,
}

#[derive(clap::Subcommand)]
enum Step {
    Train(train::Options),
    Who(who::Options),
    Evaluate(evaluate::Options),
}

impl Options {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        match self.step {
            Step::Train(options) => options.run(out),
            Step::Who(options) => options.run(out),
            Step::Evaluate(options) => options.run(out),
        }
    }
}
