//! Names as CSV cells. A spreadsheet would run one that starts like a formula.

use std::borrow::Cow;

use anyhow::{Result, ensure};

/// A name that someone gave, as it will read back from a file.
pub fn parse_name(name: &str) -> Result<String> {
    ensure!(!name.trim().is_empty(), "a name cannot be empty");
    Ok(name.trim().to_owned())
}

/// An apostrophe keeps it text.
pub fn text_cell(text: &str) -> Cow<'_, str> {
    match needs_apostrophe(text) {
        true => format!("'{text}").into(),
        false => text.into(),
    }
}

/// Undoes [`text_cell`].
pub(super) fn text_of(cell: &str) -> &str {
    let guarded = cell.strip_prefix('\'');
    guarded
        .filter(|text| needs_apostrophe(text))
        .unwrap_or(cell)
}

/// A name that only looks guarded gets one more, so that it reads back as itself.
fn needs_apostrophe(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    text.starts_with(['=', '+', '-', '@']) && !text.parse().is_ok_and(f64::is_finite)
}
