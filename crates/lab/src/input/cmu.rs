//! Killourhy and Maxion's layout: one row per typing, with holds and latencies in seconds.

use anyhow::Result;
use ksd_rhythm::{Key, Keystroke, Micros};

use super::typing_csv::key_named;
use super::{Layout, Table};
use crate::dataset::Recording;

pub const LAYOUT: Layout = Layout {
    name: "the CMU layout",
    columns: &["subject", "sessionindex", "rep"],
    read,
};

const DIGITS: [&str; 10] = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine",
];

struct KeyColumns {
    key: Key,
    hold: usize,
    /// From the key before.
    down_down: Option<usize>,
}

fn read(mut table: Table) -> Result<Vec<Recording>> {
    let subject = table.column("subject")?;
    let session = table.column("sessionindex")?;
    let sample = table.column("rep")?;
    let keys = key_columns(&table)?;
    let mut recordings = Vec::new();
    while table.advance()? {
        recordings.push(Recording {
            subject: table.filled_text(subject)?.to_owned(),
            session: table.filled_text(session)?.to_owned(),
            sample: table.filled_text(sample)?.to_owned(),
            genuine: true,
            keystrokes: keystrokes(&table, &keys)?,
        });
    }
    Ok(recordings)
}

/// A password may repeat a key, so a latency is found by its place between two holds.
fn key_columns(table: &Table) -> Result<Vec<KeyColumns>> {
    let mut keys: Vec<KeyColumns> = Vec::new();
    let mut down_down = None;
    for (column, name) in table.header().iter().enumerate() {
        if name.starts_with("dd.") {
            down_down = Some(column);
        } else if let Some(key) = name.strip_prefix("h.") {
            if keys.is_empty() != down_down.is_none() {
                return Err(table.error(format!("H and DD columns do not alternate at {name}")));
            }
            keys.push(KeyColumns {
                key: key_called(key),
                hold: column,
                down_down: down_down.take(),
            });
        }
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
    key_named(&evdev_name).unwrap_or(Key::UNKNOWN)
}

fn keystrokes(row: &Table, keys: &[KeyColumns]) -> Result<Vec<Keystroke>> {
    let millis = |column| match row.number(column)? {
        seconds if seconds >= 0.0 => Ok(seconds * 1000.0),
        _ => Err(row.bad_cell(column, "a duration")),
    };
    let mut down = 0.0;
    let stroke = |columns: &KeyColumns| {
        down += columns.down_down.map_or(Ok(0.0), millis)?;
        Ok(Keystroke {
            key: columns.key,
            down: Micros::from_millis(down),
            up: Some(Micros::from_millis(down + millis(columns.hold)?)),
        })
    };
    keys.iter().map(stroke).collect()
}
