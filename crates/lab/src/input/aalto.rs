//! Aalto University's 136M Keystrokes: a file per participant, with one row per keystroke.

use std::collections::HashMap;

use anyhow::Result;
use ksd_rhythm::Keystroke;

use super::gathering::Gathering;
use super::{Layout, Table, keys};
use crate::dataset::Recording;

pub const LAYOUT: Layout = Layout {
    name: "the Aalto layout",
    columns: &COLUMNS,
    read,
};

/// The published folder also holds a readme and a table of the participants.
pub const FILE_ENDING: &str = "_keystrokes.txt";

const COLUMNS: [&str; 5] = [
    "participant_id",
    "test_section_id",
    "press_time",
    "release_time",
    "keycode",
];

/// Each sentence is one typing, and a session of its own.
fn read(table: Table) -> Result<Vec<Recording>> {
    let mut table = table.with_literal_quotes();
    let [participant, sentence, down, up, code] = table.columns(COLUMNS)?;
    let mut typings = Gathering::default();
    while table.advance()? {
        let (sentence, pressed) = (table.name(sentence)?, table.instant(down)?);
        if pressed.0 % 1000 != 0 {
            return Err(table.bad_cell(down, "in whole milliseconds, as the set's times are"));
        }
        let typing = typings.typing([table.name(participant)?, sentence, sentence]);
        typing.keystrokes.push(Keystroke {
            key: keys::from_browser_number(table.number(code)? as u16),
            down: pressed,
            // The published files pair a few presses with an earlier release.
            up: table.optional_instant(up)?.filter(|up| *up >= pressed),
        });
    }
    Ok(in_time_order(typings.recordings))
}

/// The rows stand as the study's server received them, which is not always as they were typed.
fn in_time_order(mut typings: Vec<Recording>) -> Vec<Recording> {
    let mut ranks = HashMap::new();
    for typing in &mut typings {
        typing.keystrokes.sort_by_key(|stroke| stroke.down);
        let next = ranks.len();
        ranks.entry(typing.subject.clone()).or_insert(next);
    }
    typings.sort_by_key(|typing| (ranks[&typing.subject], typing.keystrokes[0].down));
    typings
        .into_iter()
        .map(Recording::timed_from_zero)
        .collect()
}
