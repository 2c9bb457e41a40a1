//! The project's exchange format: one row per keystroke, in press order.

use std::collections::HashMap;

use anyhow::Result;
use ksd_rhythm::{Key, Micros};

use super::cell::text_cell;
use super::gathering::Gathering;
use super::{Layout, Table, keys};
use crate::dataset::Recording;

pub(super) const LAYOUT: Layout = Layout {
    name: "a typing CSV",
    columns: &NEEDED_COLUMNS,
    read,
};

pub const HEADER: &str = "subject,session,sample,genuine,key,down_ms,up_ms\n";

const NEEDED_COLUMNS: [&str; 4] = ["subject", "sample", "down_ms", "up_ms"];

/// The session of every row in a file that names none.
const ONLY_SESSION: &str = "1";

/// What stands under [`HEADER`].
pub fn rows(recordings: &[Recording]) -> Result<Vec<u8>> {
    let mut table = csv::Writer::from_writer(Vec::new());
    let mut key_names = HashMap::new();
    let millis = |at: Micros| (at.0 as f64 / 1000.0).to_string();
    for typing in recordings {
        let name = typing.name().map(text_cell);
        let genuine = u8::from(typing.genuine);
        for stroke in &typing.keystrokes {
            let key = (key_names.entry(stroke.key)).or_insert_with(|| keys::evdev_name(stroke.key));
            table.serialize((
                &name,
                genuine,
                key,
                millis(stroke.down),
                stroke.up.map(millis),
            ))?;
        }
    }
    Ok(table.into_inner()?)
}

fn read(mut table: Table) -> Result<Vec<Recording>> {
    let [subject, sample, down, up] = table.columns(NEEDED_COLUMNS)?;
    let session = table.optional_column("session")?;
    let genuine = table.optional_column("genuine")?;
    let key = table.optional_column("key")?;
    let mut typings = Gathering::default();
    while table.advance()? {
        let session = session.map_or(Ok(ONLY_SESSION), |column| table.optional_name(column))?;
        let typing = typings.typing([table.name(subject)?, session, table.name(sample)?]);
        let genuine = genuine.map_or(Ok(true), |column| truth(&table, column))?;
        if typing.genuine != genuine && !typing.keystrokes.is_empty() {
            return Err(table.error("genuine changes within a typing"));
        }
        typing.genuine = genuine;
        let key = key.map_or(Ok(Key::UNKNOWN), |column| named_key(&table, column))?;
        table.add_keystroke(typing, key, [down, up])?;
    }
    Ok(typings.recordings)
}

fn truth(row: &Table, column: usize) -> Result<bool> {
    match row.text(column) {
        "1" | "1.0" | "1,0" => Ok(true),
        "0" | "0.0" | "0,0" => Ok(false),
        word if word.eq_ignore_ascii_case("true") => Ok(true),
        word if word.eq_ignore_ascii_case("false") => Ok(false),
        _ => Err(row.bad_cell(column, "1 or 0")),
    }
}

fn named_key(row: &Table, column: usize) -> Result<Key> {
    row.key(column, keys::from_evdev_name, "an evdev name such as KEY_A")
}
