use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::cli::output::write_table;
use crate::dataset::sessions;
use crate::identify::{Identifier, Tally, Vote};
use crate::input;

/// The text shows this many typists, and the JSON all.
const LEADERS: usize = 5;

/// Names the typist of each session in a file, and shows the vote.
///
/// The file's own names play no part in it. The answer is always one of the model's typists.
#[derive(clap::Args)]
pub struct Options {
    /// Typings in any layout that `convert` reads
    #[arg(value_name = "FILE")]
    path: PathBuf,
    /// What `identify train` saved
    #[arg(long, value_name = "FILE")]
    model: PathBuf,
    /// Print a JSON list, with every typist's tally
    #[arg(long)]
    json: bool,
}

impl Options {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let identifier = load(&self.model)
            .with_context(|| format!("cannot read the model {}", self.model.display()))?;
        let dataset = input::dataset(&self.path)?;
        let mut votes = Vec::new();
        for subject in &dataset.subjects {
            for session in [&subject.genuine, &subject.impostors]
                .into_iter()
                .flat_map(sessions)
            {
                votes.push((session[0], identifier.vote(session)?));
            }
        }
        ensure!(
            votes.iter().any(|(_, vote)| vote.is_some()),
            "{} is too short for a vote: a typing takes five keystrokes or more",
            self.path.display()
        );
        if self.json {
            let objects = votes.iter().map(|(first, vote)| {
                json!({
                    "subject": first.subject,
                    "session": first.session,
                    "genuine": first.genuine,
                    "typist": vote.as_ref().map(|vote| &vote.winner().typist),
                    "vote": vote,
                })
            });
            return Ok(writeln!(out, "{}", Value::from_iter(objects))?);
        }
        for (first, vote) in &votes {
            let whose = if first.genuine { "" } else { ", impostors" };
            write!(
                out,
                "{:?}, session {:?}{whose}: ",
                first.subject, first.session
            )?;
            match vote {
                Some(vote) => write_vote(out, vote)?,
                None => writeln!(out, "too short for a vote\n")?,
            }
        }
        Ok(())
    }
}

fn load(path: &Path) -> Result<Identifier> {
    serde_json::from_str(&input::text_of_file(path)?).context("`identify train` did not write it")
}

fn write_vote(out: &mut dyn Write, vote: &Vote) -> Result<()> {
    writeln!(out, "typed by {:?}", vote.winner().typist)?;
    let row = |tally: &Tally| {
        [
            tally.typist.escape_debug().to_string(),
            format!("{} of {}", tally.votes, vote.windows),
            format!("{:.1}", tally.evidence),
        ]
    };
    let rows = vote.tallies.iter().take(LEADERS).map(row).collect();
    write_table(out, ["typist", "windows", "evidence"], rows)?;
    Ok(writeln!(out)?)
}
