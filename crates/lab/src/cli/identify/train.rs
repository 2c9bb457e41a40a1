use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;

use super::method::Method;
use crate::cli::destination::Destination;
use crate::dataset::Dataset;
use crate::input;

/// Learns every subject's genuine typings, and saves the model.
#[derive(clap::Args)]
pub struct Options {
    /// Typings in any layout that `convert` reads
    #[arg(value_name = "FILE", required = true)]
    paths: Vec<PathBuf>,
    /// Where to save the model
    #[arg(long, value_name = "FILE")]
    model: PathBuf,
    #[command(flatten)]
    method: Method,
}

impl Options {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let destination = Destination::claim(&self.model, self.method.force, &self.paths)?;
        let taken = [&self.paths[..], std::slice::from_ref(&self.model)].concat();
        let typings = input::recordings_of_all(&self.paths, None)?;
        let (identifier, _) = self.method.train(&Dataset::new(typings), &taken)?;
        destination.write(&serde_json::to_vec(&identifier)?)?;
        let (typists, model) = (identifier.typists(), self.model.display());
        let count = typists.len();
        Ok(writeln!(
            out,
            "learnt {count} typists, and wrote {model}\n{typists:?}"
        )?)
    }
}
