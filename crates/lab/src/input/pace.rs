//! Pace University's sets, as Monaco and Tappert prepared them: one row per keystroke.

use anyhow::Result;

use super::gathering::Gathering;
use super::{Layout, Table, keys};
use crate::dataset::Recording;

pub const LAYOUT: Layout = Layout {
    name: "the Pace layout",
    columns: &COLUMNS,
    read,
};

const COLUMNS: [&str; 5] = ["user", "session", "keyname", "timepress", "timerelease"];

/// A session is one typing.
fn read(mut table: Table) -> Result<Vec<Recording>> {
    let [user, session, key, down, up] = table.columns(COLUMNS)?;
    let mut typings = Gathering::default();
    while table.advance()? {
        let session = table.name(session)?;
        let typing = typings.typing([table.name(user)?, session, session]);
        let key = table.key(
            key,
            keys::from_pace_name,
            "a name such as a, space or numpad_1",
        )?;
        table.add_keystroke(typing, key, [down, up])?;
    }
    Ok(typings.recordings)
}
