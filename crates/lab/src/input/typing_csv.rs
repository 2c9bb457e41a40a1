//! The project's exchange format: one row per keystroke, in press order.

use std::collections::HashMap;

use anyhow::Result;
use evdev::KeyCode;
use ksd_rhythm::{Key, Keystroke, Micros};

use super::{Layout, Table};
use crate::dataset::Recording;

pub const LAYOUT: Layout = Layout {
    name: "a typing CSV",
    columns: &["subject", "sample", "down_ms", "up_ms"],
    read,
};

/// The session of every row in a file that names none.
const ONLY_SESSION: &str = "1";

/// An evdev name such as `KEY_A`, in either case.
pub fn key_named(name: &str) -> Option<Key> {
    let code: KeyCode = name.to_uppercase().parse().ok()?;
    Some(Key(code.code()))
}

struct Columns {
    subject: usize,
    session: Option<usize>,
    sample: usize,
    genuine: Option<usize>,
    key: Option<usize>,
    down: usize,
    up: usize,
}

fn read(mut table: Table) -> Result<Vec<Recording>> {
    let columns = Columns {
        subject: table.column("subject")?,
        session: table.optional_column("session")?,
        sample: table.column("sample")?,
        genuine: table.optional_column("genuine")?,
        key: table.optional_column("key")?,
        down: table.column("down_ms")?,
        up: table.column("up_ms")?,
    };
    let mut recordings: Vec<Recording> = Vec::new();
    let mut places = HashMap::new();
    let mut place = 0;
    while table.advance()? {
        let name = columns.name(&table)?;
        let genuine = columns.genuine(&table)?;
        let goes_on = |r: &Recording| [&r.subject, &r.session, &r.sample] == name;
        if !recordings.get(place).is_some_and(goes_on) {
            place = *places.entry(name.map(str::to_owned)).or_insert_with(|| {
                let [subject, session, sample] = name.map(str::to_owned);
                recordings.push(Recording {
                    subject,
                    session,
                    sample,
                    genuine,
                    keystrokes: Vec::new(),
                });
                recordings.len() - 1
            });
        }
        let recording = &mut recordings[place];
        let stroke = columns.keystroke(&table)?;
        if recording.genuine != genuine {
            return Err(table.error("genuine changes within a typing"));
        }
        if (recording.keystrokes.last()).is_some_and(|last| stroke.down < last.down) {
            let cause = "down_ms goes back: a typing's rows must be in press order, \
                         and each typing needs a sample of its own";
            return Err(table.error(cause));
        }
        recording.keystrokes.push(stroke);
    }
    Ok(recordings)
}

impl Columns {
    fn name<'t>(&self, row: &'t Table) -> Result<[&'t str; 3]> {
        Ok([
            row.filled_text(self.subject)?,
            self.session.map_or(ONLY_SESSION, |column| row.text(column)),
            row.filled_text(self.sample)?,
        ])
    }

    fn genuine(&self, row: &Table) -> Result<bool> {
        let Some(column) = self.genuine else {
            return Ok(true);
        };
        match row.text(column) {
            "1" | "1.0" => Ok(true),
            "0" | "0.0" => Ok(false),
            word if word.eq_ignore_ascii_case("true") => Ok(true),
            word if word.eq_ignore_ascii_case("false") => Ok(false),
            _ => Err(row.bad_cell(column, "1 or 0")),
        }
    }

    fn keystroke(&self, row: &Table) -> Result<Keystroke> {
        let key = match self.key.filter(|&column| !row.text(column).is_empty()) {
            Some(column) => key_named(row.text(column))
                .ok_or_else(|| row.bad_cell(column, "an evdev name such as KEY_A"))?,
            None => Key::UNKNOWN,
        };
        let down = Micros::from_millis(row.number(self.down)?);
        let up = match row.text(self.up) {
            "" => None,
            _ => Some(Micros::from_millis(row.number(self.up)?)),
        };
        if up.is_some_and(|up| up < down) {
            return Err(row.error("up_ms is before down_ms"));
        }
        Ok(Keystroke { key, down, up })
    }
}
