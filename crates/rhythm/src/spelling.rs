//! Which keys give the password. Each layout spells it differently.

use serde::{Deserialize, Serialize};

use crate::key::Key;

const MAX_SPELLINGS: usize = 4;

/// The keys behind one character.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Glyph {
    /// The key that completed it.
    pub key: Key,
    /// How many keystrokes it took: more than one with a dead key or Compose.
    pub strokes: u8,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spelling(pub Vec<Glyph>);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Spellings {
    /// Newest first.
    known: Vec<Spelling>,
    /// Sixteen bits of the last unknown spelling: enough to know it again, too few to read it from.
    sighted: Option<u16>,
}

opaque_debug!(Glyph, Spelling, Spellings);

impl Spellings {
    pub fn known(&self) -> &[Spelling] {
        &self.known
    }

    /// Whether an unknown spelling can be taken for the password's, which it then stays.
    ///
    /// Keys that merely fit may be someone else's, typed at the console as this prompt ended.
    /// The same keys twice are no such accident.
    pub fn admit(&mut self, spelling: Spelling) -> bool {
        let fingerprint = spelling.0.iter().fold(0_u16, |hash, glyph| {
            (hash.rotate_left(5) ^ glyph.key.0).wrapping_mul(40_503)
        });
        if !self.known.is_empty() && self.sighted.replace(fingerprint) != Some(fingerprint) {
            return false;
        }
        self.sighted = None;
        self.known.insert(0, spelling);
        self.known.truncate(MAX_SPELLINGS);
        true
    }
}
