//! The one place where files become recordings. A new layout is a module and a row in [`LAYOUTS`].

mod cmu;
mod table;
mod typing_csv;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::dataset::{Dataset, Recording};
use table::Table;

/// A kind of table, known by the columns that its header must have.
struct Layout {
    name: &'static str,
    columns: &'static [&'static str],
    read: fn(Table) -> Result<Vec<Recording>>,
}

const LAYOUTS: [Layout; 2] = [typing_csv::LAYOUT, cmu::LAYOUT];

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

/// In file order.
pub fn recordings(path: &Path) -> Result<Vec<Recording>> {
    fs::read_to_string(path)
        .map_err(anyhow::Error::from)
        .and_then(|text| parse(&text))
        .with_context(|| format!("cannot read {}", path.display()))
}

pub fn parse(text: &str) -> Result<Vec<Recording>> {
    let (layout, table) = Table::find(text, &LAYOUTS)?;
    let recordings = (layout.read)(table)?;
    ensure!(!recordings.is_empty(), "it has a header but no typings");
    Ok(recordings)
}
