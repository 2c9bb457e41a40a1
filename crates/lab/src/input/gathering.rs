//! Sorts the rows of a table with one keystroke per row into their typings.

use std::collections::HashMap;

use crate::dataset::Recording;

#[derive(Default)]
pub struct Gathering {
    /// In the order of their first rows.
    pub recordings: Vec<Recording>,
    places: HashMap<[String; 3], usize>,
    /// Most rows go on with the typing of the row before, and need no look-up.
    latest: usize,
}

impl Gathering {
    /// The typing with this subject, session and sample. A new one is genuine and empty.
    pub fn typing(&mut self, name: [&str; 3]) -> &mut Recording {
        let latest = self.recordings.get(self.latest);
        if latest.is_none_or(|typing| typing.name() != name) {
            let place = self.places.entry(name.map(str::to_owned));
            self.latest = *place.or_insert_with(|| {
                self.recordings.push(Recording::new(name, Vec::new()));
                self.recordings.len() - 1
            });
        }
        &mut self.recordings[self.latest]
    }
}
