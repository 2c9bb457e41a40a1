//! What the people of a data set typed: one phrase, a phrase each, or free text.

use ksd_rhythm::Key;
use ksd_rhythm::typing::MAX_CHARACTERS;

use crate::dataset::{Dataset, Subject};

/// Enough to tell, and quick on a large set.
const TYPINGS_LOOKED_AT: usize = 20;

/// Whether most subjects type at length, or something else each time, rather than a password.
pub fn is_free_text(dataset: &Dataset) -> bool {
    let writes = |subject: &&Subject| {
        let lines = lines_of(subject);
        let (usual, alike) = commonest(lines.iter().map(Vec::len)).unwrap_or_default();
        let never_repeats = lines.len() > 1 && commonest(&lines).is_some_and(|(_, n)| n == 1);
        let names_keys = lines.iter().flatten().any(|key| *key != Key::UNKNOWN);
        2 * alike < lines.len() || names_keys && (never_repeats || usual > MAX_CHARACTERS + 1)
    };
    2 * dataset.subjects.iter().filter(writes).count() > dataset.subjects.len()
}

/// How many subjects usually type other keys than the commonest phrase's.
pub fn subjects_with_another_phrase(dataset: &Dataset) -> usize {
    let phrase = |subject| commonest(lines_of(subject)).map(|(line, _)| line);
    let phrases: Vec<_> = dataset.subjects.iter().filter_map(phrase).collect();
    commonest(&phrases).map_or(0, |(_, alike)| phrases.len() - alike)
}

fn lines_of(subject: &Subject) -> Vec<Vec<Key>> {
    let typings = subject.genuine.iter().take(TYPINGS_LOOKED_AT);
    let keys = |strokes: Vec<ksd_rhythm::Keystroke>| strokes.iter().map(|s| s.key).collect();
    typings.map(|typing| keys(typing.positions())).collect()
}

/// With its count. The earliest wins a tie.
pub(crate) fn commonest<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Option<(T, usize)> {
    let mut counts: Vec<(T, usize)> = Vec::new();
    for item in items {
        match counts.iter_mut().find(|(known, _)| *known == item) {
            Some((_, count)) => *count += 1,
            None => counts.push((item, 1)),
        }
    }
    counts.into_iter().rev().max_by_key(|(_, count)| *count)
}
