//! Killourhy and Maxion's layout: one row per typing, with holds and latencies in seconds.

use anyhow::{Result, ensure};
use ksd_rhythm::{Key, Keystroke};
use rayon::prelude::*;

use super::{Layout, Table, instant, keys};
use crate::dataset::Recording;

pub const LAYOUT: Layout = Layout {
    name: "the CMU layout",
    columns: &NAME_COLUMNS,
    read,
};

const NAME_COLUMNS: [&str; 3] = ["subject", "sessionindex", "rep"];

const DIGITS: [&str; 10] = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine",
];

struct KeyColumns {
    key: Key,
    hold: usize,
    /// From the key before.
    down_down: Option<usize>,
}

fn read(table: Table) -> Result<Vec<Recording>> {
    let names = table.columns(NAME_COLUMNS)?;
    let keys = key_columns(&table)?;
    let parts = table.into_parts().into_par_iter();
    let parts: Vec<_> = parts.map(|part| read_part(part, names, &keys)).collect();
    let mut recordings = Vec::new();
    // In order, so that the error is that of the first bad line.
    for part in parts {
        recordings.append(&mut part?);
    }
    ensure!(
        !ends_in_totals(&recordings),
        "its last row holds the sums of the rows above it; delete that row"
    );
    Ok(recordings)
}

fn read_part(
    mut table: Table,
    [subject, session, sample]: [usize; 3],
    keys: &[KeyColumns],
) -> Result<Vec<Recording>> {
    let mut recordings = Vec::new();
    while table.advance()? {
        let name = [
            table.name(subject)?,
            table.name(session)?,
            table.name(sample)?,
        ];
        recordings.push(Recording::new(name, keystrokes(&table, keys)?));
    }
    Ok(recordings)
}

/// A spreadsheet's row of totals has every cell that a typing has.
fn ends_in_totals(recordings: &[Recording]) -> bool {
    let [above @ .., last] = recordings else {
        return false;
    };
    let seconds = |typing: &Recording| {
        let end = typing.keystrokes.last().and_then(|stroke| stroke.up);
        end.map_or(0.0, |end| end.0 as f64 / 1e6)
    };
    above.len() > 1
        && (above.iter().map(seconds).sum::<f64>() / seconds(last) - 1.0).abs() < 1e-4
        && above.iter().all(|typing| typing.subject != last.subject)
}

/// The order of the columns is the order of the keys, and a password may repeat a key.
fn key_columns(table: &Table) -> Result<Vec<KeyColumns>> {
    let header = table.header();
    let is_timing = |&column: &usize| ["h.", "dd."].iter().any(|p| header[column].starts_with(p));
    let timings: Vec<_> = (0..header.len()).filter(is_timing).collect();
    let out_of_order = |column: usize| {
        let name = &header[column];
        table.error(format!(
            "{name} is out of place: the columns must run H.a, DD.a.b, H.b and so on"
        ))
    };
    let mut keys = Vec::new();
    let mut previous: Option<(&str, usize)> = None;
    for pair in timings.chunks(2) {
        let key = header[pair[0]]
            .strip_prefix("h.")
            .ok_or_else(|| out_of_order(pair[0]))?;
        if let Some((before, column)) = previous
            && header[column] != format!("dd.{before}.{key}")
        {
            return Err(out_of_order(column));
        }
        keys.push(KeyColumns {
            key: key_called(key),
            hold: pair[0],
            down_down: previous.map(|(_, column)| column),
        });
        previous = pair.get(1).map(|&column| (key, column));
    }
    if let Some((_, column)) = previous {
        return Err(out_of_order(column));
    }
    if keys.is_empty() {
        return Err(table.error("the header has no hold column, such as H.t"));
    }
    Ok(keys)
}

fn key_called(name: &str) -> Key {
    let name = name.trim_start_matches("shift.");
    let evdev_name = match (name, DIGITS.iter().position(|digit| *digit == name)) {
        (_, Some(digit)) => format!("KEY_{digit}"),
        ("period", _) => "KEY_DOT".to_owned(),
        ("return", _) => "KEY_ENTER".to_owned(),
        _ => format!("KEY_{name}"),
    };
    keys::from_evdev_name(&evdev_name).unwrap_or(Key::UNKNOWN)
}

fn keystrokes(row: &Table, keys: &[KeyColumns]) -> Result<Vec<Keystroke>> {
    let millis = |column| match row.number(column)? {
        seconds if seconds >= 0.0 => Ok(seconds * 1000.0),
        _ => Err(row.bad_cell(column, "a duration")),
    };
    let at = |millis| instant(millis).ok_or_else(|| row.error("it lasts thousands of years"));
    let mut down = 0.0;
    let mut strokes = Vec::with_capacity(keys.len());
    for columns in keys {
        down += columns.down_down.map_or(Ok(0.0), millis)?;
        strokes.push(Keystroke {
            key: columns.key,
            down: at(down)?,
            up: Some(at(down + millis(columns.hold)?)?),
        });
    }
    Ok(strokes)
}
