//! The one place where files become recordings. A new layout is a module and a row in [`LAYOUTS`].

mod aalto;
pub mod cell;
mod cmu;
mod decimal;
mod evemu;
pub mod events;
mod gathering;
pub mod keys;
mod pace;
mod rows;
mod table;
mod triples;
pub mod typing_csv;

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use ksd_rhythm::Micros;

use crate::dataset::{Dataset, Recording};
use table::Table;

/// For a file, or for a folder's files together. Reading takes a few times as much memory.
const MAX_BYTES: u64 = 1 << 30;

/// Over three thousand years, and far enough from overflow for times to be added.
const MAX_MILLIS: f64 = 1e14;

/// A kind of table, known by the columns that its header must have.
struct Layout {
    name: &'static str,
    columns: &'static [&'static str],
    read: fn(Table) -> Result<Vec<Recording>>,
}

const LAYOUTS: [Layout; 5] = [
    typing_csv::LAYOUT,
    cmu::LAYOUT,
    pace::LAYOUT,
    aalto::LAYOUT,
    triples::LAYOUT,
];

pub fn dataset(path: &Path) -> Result<Dataset> {
    recordings(path).map(Dataset::new)
}

/// A public set by its file's name in the data directory. Several names are [`Dataset::joined`].
pub fn public_set(directory: &Path, names: &[&str]) -> Result<Dataset> {
    let read = |name| dataset(&directory.join(format!("{name}.csv")));
    let parts = names.iter().map(read).collect::<Result<Vec<_>>>()?;
    Ok(parts
        .into_iter()
        .reduce(Dataset::joined)
        .unwrap_or_default())
}

/// Those of a file in any layout, in file order, or of a folder of Aalto files.
pub fn recordings(path: &Path) -> Result<Vec<Recording>> {
    let cannot_read = |path: &Path| format!("cannot read {}", path.display());
    let mut recordings = Vec::new();
    for file in files_at(path).with_context(|| cannot_read(path))? {
        recordings.append(&mut read_file(&file).with_context(|| cannot_read(&file))?);
    }
    Ok(recordings)
}

/// Those of several files, all under `subject` if one is given. No two may get the same name.
pub fn recordings_of_all(paths: &[PathBuf], subject: Option<&String>) -> Result<Vec<Recording>> {
    let (mut all, mut sources) = (Vec::new(), HashMap::new());
    for path in paths {
        for mut typing in recordings(path)? {
            if let Some(subject) = subject {
                typing.subject.clone_from(subject);
            }
            if let Some(first) = sources.insert(typing.name().map(str::to_owned), path) {
                let [subject, session, sample] = typing.name();
                bail!(
                    "two typings would become one: subject {subject:?}, session {session:?}, \
                     sample {sample:?} is in {} and again in {}",
                    first.display(),
                    path.display()
                );
            }
            all.push(typing);
        }
    }
    Ok(all)
}

pub fn parse(text: &str) -> Result<Vec<Recording>> {
    parse_from(text.trim_start_matches('\u{feff}'), "unnamed")
}

/// `source` is the subject and the session in the layouts that name neither.
fn parse_from(text: &str, source: &str) -> Result<Vec<Recording>> {
    let recordings = if triples::is_one(text) {
        triples::read(text, source)?
    } else if evemu::is_one(text) {
        evemu::read(text, source)?
    } else {
        let (layout, table) = Table::find(text, &LAYOUTS)?;
        (layout.read)(table)?
    };
    ensure!(!recordings.is_empty(), "it has a header but no typings");
    check_units(&recordings)?;
    Ok(recordings)
}

/// Seconds under a heading of milliseconds, and "10,086" for 10086, both shrink times a thousandfold.
fn check_units(recordings: &[Recording]) -> Result<()> {
    let strokes = recordings.iter().flat_map(|typing| &typing.keystrokes);
    let holds = strokes.filter_map(|stroke| Some(stroke.up?.micros_since(stroke.down)));
    let holds: Vec<_> = holds.filter(|hold| *hold > 0).take(1000).collect();
    ensure!(
        2 * holds.iter().filter(|hold| **hold < 1000).count() <= holds.len(),
        "most keys are held for under a millisecond: its times are in the wrong unit, or have a \
         separator for thousands"
    );
    Ok(())
}

fn files_at(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let (mut files, mut bytes) = (Vec::new(), 0);
    for entry in path.read_dir()? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        // macOS leaves a hidden companion beside each file that it unpacks.
        if name.ends_with(aalto::FILE_ENDING) && !name.starts_with('.') {
            bytes += entry.path().metadata()?.len();
            files.push(entry.path());
        }
    }
    let ending = aalto::FILE_ENDING;
    ensure!(
        !files.is_empty(),
        "it is a folder, and holds no Aalto file (*{ending})"
    );
    check_size(bytes)?;
    // By participant number.
    files.sort_by_cached_key(|file| (file.as_os_str().len(), file.clone()));
    Ok(files)
}

fn read_file(path: &Path) -> Result<Vec<Recording>> {
    let source = path.file_stem().unwrap_or_default().to_string_lossy();
    parse_from(&decode(&bytes_of_file(path)?), &source)
}

pub(crate) fn text_of_file(path: &Path) -> Result<String> {
    Ok(decode(&bytes_of_file(path)?).into_owned())
}

/// UTF-8, unless a byte order mark says UTF-16.
fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

fn bytes_of_file(path: &Path) -> Result<Vec<u8>> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    check_size(size)?;
    let mut bytes = Vec::with_capacity(size as usize);
    // A pipe has no size until it is read.
    check_size(file.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64)?;
    Ok(bytes)
}

fn check_size(bytes: u64) -> Result<()> {
    let limit = MAX_BYTES >> 30;
    ensure!(
        bytes <= MAX_BYTES,
        "it is over the limit of {limit} GiB; take a part of it"
    );
    Ok(())
}

/// Some programs on a Mac still end a line with a carriage return alone.
fn line_end(text: &str) -> char {
    if text.contains('\n') { '\n' } else { '\r' }
}

/// `None` for a number that no clock gives.
pub(crate) fn instant(millis: f64) -> Option<Micros> {
    // `round` is a library call on x86-64, and a file has millions of times.
    let rounded = (millis * 1000.0 + 0.5_f64.copysign(millis)) as i64;
    (millis.abs() <= MAX_MILLIS).then_some(Micros(rounded))
}
