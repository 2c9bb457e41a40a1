//! A typing CSV that grows by a typing at a time, so that an interruption loses nothing.

use std::collections::HashSet;
use std::fmt;
use std::fs::File;
use std::io::Write;
use std::os::unix::fs::{OpenOptionsExt, fchown};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ksd_rhythm::Keystroke;

use crate::dataset::Recording;
use crate::input::{self, typing_csv};

pub struct Label {
    pub subject: String,
    /// `None` for a new one.
    pub session: Option<String>,
    pub genuine: bool,
}

pub struct Notebook {
    path: PathBuf,
    file: File,
    subject: String,
    session: String,
    genuine: bool,
    /// Those of this subject and session.
    samples: HashSet<String>,
    added: usize,
}

impl Notebook {
    pub fn open(path: &Path, label: Label) -> Result<Self> {
        let opened = open_for_adding(path);
        let (file, mut earlier) =
            opened.with_context(|| format!("cannot add to {}", path.display()))?;
        earlier.retain(|typing| typing.subject == label.subject);
        let sessions = earlier.iter().map(|typing| typing.session.clone());
        let session = label
            .session
            .unwrap_or_else(|| first_unused(&sessions.collect()));
        earlier.retain(|typing| typing.session == session);
        Ok(Self {
            path: path.to_owned(),
            file,
            subject: label.subject,
            session,
            genuine: label.genuine,
            samples: earlier.into_iter().map(|typing| typing.sample).collect(),
            added: 0,
        })
    }

    pub fn add(&mut self, keystrokes: Vec<Keystroke>) -> Result<()> {
        let sample = first_unused(&self.samples);
        let mut typing = Recording::new([&self.subject, &self.session, &sample], keystrokes);
        typing.genuine = self.genuine;
        let written = self
            .file
            .write_all(&typing_csv::rows(&[typing.timed_from_zero()])?);
        written.with_context(|| format!("cannot write {}", self.path.display()))?;
        self.samples.insert(sample);
        self.added += 1;
        Ok(())
    }

    pub fn added(&self) -> usize {
        self.added
    }
}

impl fmt::Display for Notebook {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (path, added) = (self.path.display(), self.added);
        write!(
            f,
            "Typings added to {path}: {added}, in session {}.",
            self.session
        )
    }
}

/// With the typings that it holds. A new file is for its owner alone, as it tells what was typed.
fn open_for_adding(path: &Path) -> Result<(File, Vec<Recording>)> {
    let mut file = File::options()
        .append(true)
        .create(true)
        .mode(0o600)
        .open(path)?;
    file.try_lock().context("another recording has it open")?;
    let text = input::text_of_file(path)?;
    let header = typing_csv::HEADER.trim_end();
    match text.lines().next() {
        None => {
            // Under sudo it would be root's, and its user's next command could not read it.
            let id = |name| std::env::var(name).ok()?.parse().ok();
            let _ = fchown(&file, id("SUDO_UID"), id("SUDO_GID"));
            writeln!(file, "{header}")?;
        }
        Some(first) => ensure!(
            first == header && file.metadata()?.len() == text.len() as u64,
            "it is not a typing CSV as `convert` writes it; convert it, or name a new file"
        ),
    }
    let earlier = match text.trim_end().lines().count() {
        0 | 1 => Vec::new(),
        _ => input::parse(&text)?,
    };
    if !text.is_empty() && !text.ends_with('\n') {
        writeln!(file)?;
    }
    Ok((file, earlier))
}

fn first_unused(names: &HashSet<String>) -> String {
    let mut numbers = (1_usize..).map(|number| number.to_string());
    numbers
        .find(|name| !names.contains(name))
        .unwrap_or_default()
}
