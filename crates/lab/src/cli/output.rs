//! Figures as text and as JSON, and names as CSV cells.

use std::io::{self, Write};

use serde_json::{Map, Value, json};

use crate::figures::Figure;
pub use crate::figures::percent;
pub use crate::input::cell::text_cell;

/// Each figure under its name, and the intervals together under `intervals`.
pub fn json_object(figures: &[Figure]) -> Map<String, Value> {
    let intervals: Map<_, _> = (figures.iter())
        .filter_map(|figure| Some((figure.name.to_owned(), json!(figure.interval?))))
        .collect();
    let values = figures.iter().map(|f| (f.name.to_owned(), json!(f.value)));
    values
        .chain([("intervals".to_owned(), intervals.into())])
        .collect()
}

pub fn write_figures(out: &mut dyn Write, figures: &[Figure]) -> io::Result<()> {
    let width = figures.iter().map(|f| f.name.len()).max().unwrap_or(0);
    for figure in figures {
        write!(out, "{:width$}  {:>7}", figure.name, percent(figure.value))?;
        if let Some([low, high]) = figure.interval {
            write!(out, "  ({} to {})", percent(low), percent(high))?;
        }
        writeln!(out)?;
    }
    Ok(())
}

/// Each column is as wide as its widest cell, and set to the right.
pub fn write_table<const N: usize>(
    out: &mut dyn Write,
    header: [&str; N],
    mut rows: Vec<[String; N]>,
) -> io::Result<()> {
    rows.insert(0, header.map(str::to_owned));
    let width = |column: usize| {
        rows.iter()
            .map(|row| row[column].chars().count())
            .max()
            .unwrap_or(0)
    };
    for row in &rows {
        let cells: [_; N] = std::array::from_fn(|c| format!("{:>1$}", row[c], width(c)));
        writeln!(out, "{}", cells.join("  "))?;
    }
    Ok(())
}
