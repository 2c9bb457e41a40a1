//! Physical keys, and what each does to a line of text whatever the layout.

use serde::{Deserialize, Serialize};

/// An evdev key code: a place on the keyboard, not a letter.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Key(pub u16);

opaque_debug!(Key);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Gives a character, or is a dead key, in some layout.
    Character,
    Enter,
    Backspace,
    Control,
    /// Shift, Alt, AltGr and the like: changes what other keys give.
    Modifier,
    /// Caps Lock or Num Lock.
    Lock,
    /// Cursor keys, Tab, Escape, media keys and the rest.
    Other,
}

impl Key {
    /// A key that was not seen, or that a data set does not name.
    pub const UNKNOWN: Self = Self(0);
    pub const BACKSPACE: Self = Self(14);
    pub const ENTER: Self = Self(28);
    pub const SPACE: Self = Self(57);

    pub fn role(self) -> Role {
        match self.0 {
            2..=13 | 16..=27 | 30..=41 | 43..=53 | 57 => Role::Character,
            // The extra keys of ISO, Japanese and Brazilian keyboards.
            86 | 89 | 95 | 121 | 124 => Role::Character,
            28 | 96 => Role::Enter,
            14 => Role::Backspace,
            29 | 97 => Role::Control,
            // 127 is Compose or Menu, and 464 is Fn.
            42 | 54 | 56 | 100 | 125..=127 | 464 => Role::Modifier,
            58 | 69 => Role::Lock,
            _ if !self.keypad_characters().is_empty() => Role::Character,
            _ => Role::Other,
        }
    }

    /// What a keypad key can give. Layouts agree on these, so the password itself confirms them.
    pub fn keypad_characters(self) -> &'static str {
        match self.0 {
            55 => "*",
            71 => "7",
            72 => "8",
            73 => "9",
            74 => "-",
            75 => "4",
            76 => "5",
            77 => "6",
            78 => "+",
            79 => "1",
            80 => "2",
            81 => "3",
            82 => "0",
            83 => ".,",
            98 => "/",
            117 => "=",
            _ => "",
        }
    }

    /// The top-row key for a digit.
    pub fn for_digit(digit: char) -> Option<Self> {
        let value = digit.to_digit(10)? as u16;
        Some(Self(if value == 0 { 11 } else { value + 1 }))
    }

    pub fn contradicts(self, other: Self) -> bool {
        self != other && self != Self::UNKNOWN && other != Self::UNKNOWN
    }
}
