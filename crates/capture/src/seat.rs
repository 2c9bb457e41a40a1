//! Who has each seat, by logind's word.

use std::fs;

use crate::session::{text_of, value_of};

const SEATS: &str = "/run/systemd/seats";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Seat {
    pub name: String,
    /// The session in front, if there is one.
    pub session: Option<String>,
    pub uid: Option<u32>,
}

impl Seat {
    pub fn all() -> Vec<Self> {
        let entries = fs::read_dir(SEATS).into_iter().flatten().flatten();
        let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
        // Other names are logind's drafts.
        let names = names.filter(|name| name.starts_with("seat"));
        names.filter_map(|name| Self::named(&name)).collect()
    }

    /// `None` where logind does not know it, or does not run.
    pub(crate) fn named(name: &str) -> Option<Self> {
        let path = format!("{SEATS}/{name}");
        fs::metadata(&path).ok()?;
        let state = text_of(&path);
        Some(Self {
            name: name.to_owned(),
            session: value_of(&state, "ACTIVE").map(str::to_owned),
            uid: value_of(&state, "ACTIVE_UID").and_then(|uid| uid.parse().ok()),
        })
    }
}
