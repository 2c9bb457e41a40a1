//! One typing of a password: a position for each character, and one for Enter.

use serde::{Deserialize, Serialize};

use crate::key::Key;
use crate::time::{Micros, Span};

/// Of a longer password, only this many characters at the end are measured.
pub const MAX_CHARACTERS: usize = 64;

/// With fewer characters than this, several times as many impostors get in.
pub const ADVISED_CHARACTERS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Keystroke {
    pub key: Key,
    pub down: Micros,
    pub up: Option<Micros>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    pub key: Key,
    pub dwell: Span,
    /// From the press at the position before.
    pub down_down: Span,
}

impl Position {
    pub const UNSEEN: Self = Self {
        key: Key::UNKNOWN,
        dwell: Span::MISSING,
        down_down: Span::MISSING,
    };

    /// `previous` is the keystroke at the position before, if this one followed it unbroken.
    pub fn measure(stroke: Keystroke, previous: Option<Keystroke>) -> Self {
        // A prompt returns at Enter's press, so its release is never there to be used.
        let up = stroke.up.filter(|_| stroke.key != Key::ENTER);
        Self {
            key: stroke.key,
            dwell: up.map_or(Span::MISSING, |up| Span::between(stroke.down, up)),
            down_down: previous.map_or(Span::MISSING, |p| Span::between(p.down, stroke.down)),
        }
    }
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Typing {
    positions: Vec<Position>,
}

opaque_debug!(Keystroke, Position, Typing);

impl Typing {
    pub fn new(mut positions: Vec<Position>) -> Self {
        let excess = positions.len().saturating_sub(MAX_CHARACTERS + 1);
        positions.drain(..excess);
        Self { positions }
    }

    /// A typing without edits, from keystrokes in press order.
    pub fn from_keystrokes(strokes: &[Keystroke]) -> Self {
        let previous = std::iter::once(None).chain(strokes.iter().copied().map(Some));
        let measured = strokes.iter().zip(previous);
        Self::new(measured.map(|(&s, p)| Position::measure(s, p)).collect())
    }

    pub fn positions(&self) -> &[Position] {
        &self.positions
    }

    /// Whether both were typed on the same keys, as far as each was seen.
    pub fn has_keys_of(&self, other: &Self) -> bool {
        let mut pairs = self.positions.iter().zip(&other.positions);
        self.positions.len() == other.positions.len()
            && !pairs.any(|(a, b)| a.key.contradicts(b.key))
    }

    /// This typing without the timings into, on and out of each key that `other` has elsewhere.
    /// `None` if that would leave too little to judge.
    pub fn where_keys_agree(&self, other: &Self) -> Option<Self> {
        let mut positions = self.positions.clone();
        for (index, (own, theirs)) in self.positions.iter().zip(&other.positions).enumerate() {
            if own.key.contradicts(theirs.key) {
                positions[index] = Position::UNSEEN;
                if let Some(next) = positions.get_mut(index + 1) {
                    next.down_down = Span::MISSING;
                }
            }
        }
        Some(Self { positions }).filter(Self::is_seen_enough)
    }

    /// At least six characters and two thirds of them, or the whole of a short password.
    pub fn is_seen_enough(&self) -> bool {
        let characters = self.positions.len().saturating_sub(1);
        let is_seen = |position: &&Position| position.key != Key::UNKNOWN;
        let seen = self.positions[..characters].iter().filter(is_seen).count();
        seen > 0 && (seen == characters || (seen >= 6 && seen * 3 >= characters * 2))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simulated::Typist;

    fn lacking(first: usize, characters: usize) -> Typing {
        let mut positions = Typist::new(1).typing(characters).positions;
        positions[..first].fill(Position::UNSEEN);
        Typing::new(positions)
    }

    #[test]
    fn six_characters_and_two_thirds_must_be_seen() {
        assert!(lacking(3, 9).is_seen_enough());
        assert!(!lacking(3, 8).is_seen_enough());
        assert!(lacking(10, 30).is_seen_enough());
        assert!(!lacking(11, 30).is_seen_enough());
    }

    #[test]
    fn a_short_password_counts_only_whole() {
        assert!(lacking(0, 4).is_seen_enough());
        assert!(!lacking(1, 4).is_seen_enough());
        assert!(!lacking(0, 0).is_seen_enough());
    }

    #[test]
    fn debug_shows_no_key_timing_or_length() {
        assert_eq!(format!("{:?}", lacking(0, 9)), "Typing(..)");
    }
}
