use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::destination::Destination;
use crate::input::{self, cell, typing_csv};

/// Turns recordings into one typing CSV.
///
/// Like every command, it reads the typing CSV, the CMU, Pace and Aalto layouts, a folder of Aalto
/// files, evemu recordings, and the LSTM tutorial's triples.
#[derive(clap::Args)]
pub struct Options {
    #[arg(value_name = "FILE", required = true)]
    paths: Vec<PathBuf>,
    /// File every typing under this name. An evemu or JSON file otherwise gives its own name
    #[arg(long, value_name = "NAME", value_parser = cell::parse_name)]
    subject: Option<String>,
    /// Write here, and not to standard output
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace that file if it exists
    #[arg(long, requires = "out")]
    force: bool,
    /// Only read the files, and say how much each holds
    #[arg(long, conflicts_with_all = ["out", "subject"])]
    check: bool,
}

impl Options {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        if self.check {
            return self.paths.iter().try_for_each(|path| describe(path, out));
        }
        let claim = |path| Destination::claim(path, self.force, &self.paths);
        let destination = self.out.as_deref().map(claim).transpose()?;
        let mut table = Vec::from(typing_csv::HEADER);
        let typings = input::recordings_of_all(&self.paths, self.subject.as_ref())?;
        table.extend(typing_csv::rows(&typings)?);
        match destination {
            Some(destination) => destination.write(&table),
            None => Ok(out.write_all(&table)?),
        }
    }
}

fn describe(path: &Path, out: &mut dyn Write) -> Result<()> {
    let typings = input::recordings(path)?;
    let subjects: HashSet<_> = typings.iter().map(|typing| &typing.subject).collect();
    let keystrokes: usize = typings.iter().map(|typing| typing.keystrokes.len()).sum();
    let (path, subjects, typings) = (path.display(), subjects.len(), typings.len());
    Ok(writeln!(
        out,
        "{path}: {subjects} subjects, {typings} typings, {keystrokes} keystrokes"
    )?)
}
