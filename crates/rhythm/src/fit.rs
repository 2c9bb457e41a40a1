//! Lines keystrokes up with the password's characters, without knowing the layout.

use crate::key::Key;
use crate::line::{Reading, Stroke};
use crate::spelling::{Glyph, Spelling};
use crate::typing::{MAX_CHARACTERS, Position, Typing};

/// Many accented letters allow very many guesses. This bounds the search.
const MAX_GUESSES: usize = 5_000;

/// The strokes of the password's last characters, each with the number of strokes that it took.
pub struct Fit {
    matched: Vec<(Stroke, u8)>,
    unseen: usize,
    enter: Stroke,
}

/// As much of the password's end as `reading` has on the keys of `spelling`.
pub fn to_spelling(reading: &Reading, password: &[char], spelling: &Spelling) -> Fit {
    let mut rest = reading.strokes.as_slice();
    let mut matched = Vec::new();
    for (glyph, &character) in spelling.0.iter().rev().zip(password.iter().rev()) {
        let Some(stroke) = rest.last() else { break };
        let Some(strokes) = strokes_taken(stroke.keystroke.key, *glyph, character) else {
            break;
        };
        matched.push((*stroke, strokes));
        rest = &rest[..rest.len().saturating_sub(strokes.into())];
    }
    Fit::new(matched, password, reading)
}

/// The whole password, if some layout would give it from exactly these strokes.
pub fn to_any_layout(reading: &Reading, password: &[char]) -> Option<(Fit, Spelling)> {
    let mut search = Search {
        chosen: Vec::new(),
        guesses_left: MAX_GUESSES,
    };
    if password.is_empty() || !search.explains(&reading.strokes, password) {
        return None;
    }
    let matched = search.chosen.iter().take(MAX_CHARACTERS);
    let fit = Fit::new(matched.map(|c| (c.1, c.2)).collect(), password, reading);
    let glyph = |&(stroke, strokes): &(Stroke, u8)| Glyph {
        key: stroke.keystroke.key,
        strokes,
    };
    let spelling = Spelling(fit.matched.iter().map(glyph).collect());
    Some((fit, spelling))
}

impl Fit {
    fn new(mut last_first: Vec<(Stroke, u8)>, password: &[char], reading: &Reading) -> Self {
        last_first.reverse();
        Self {
            unseen: password.len().min(MAX_CHARACTERS) - last_first.len(),
            matched: last_first,
            enter: reading.enter,
        }
    }

    pub fn seen(&self) -> usize {
        self.matched.len()
    }

    pub fn is_whole(&self) -> bool {
        self.unseen == 0 && self.seen() > 0
    }

    /// The keyboard that gave most of the strokes.
    pub fn keyboard(&self) -> u8 {
        let keyboards = || self.matched.iter().map(|(stroke, _)| stroke.keyboard);
        let share = |keyboard: &u8| keyboards().filter(|other| other == keyboard).count();
        keyboards().max_by_key(share).unwrap_or(self.enter.keyboard)
    }

    pub fn typing(&self) -> Typing {
        let mut positions = vec![Position::UNSEEN; self.unseen];
        let mut previous: Option<Stroke> = None;
        for &(stroke, strokes) in self.matched.iter().chain([&(self.enter, 1)]) {
            let unbroken = previous.filter(|p| p.serial + usize::from(strokes) == stroke.serial);
            positions.push(Position::measure(
                stroke.keystroke,
                unbroken.map(|p| p.keystroke),
            ));
            previous = Some(stroke);
        }
        Typing::new(positions)
    }
}

/// How many strokes `character` took, if `key` can have completed it in this spelling.
fn strokes_taken(key: Key, glyph: Glyph, character: char) -> Option<u8> {
    let on_keypad = key.keypad_characters().contains(character);
    let off_keypad = !glyph.key.keypad_characters().is_empty()
        && Key::for_digit(character).is_none_or(|digit| digit == key);
    match key == glyph.key {
        true => Some(glyph.strokes),
        false => (on_keypad || off_keypad).then_some(1),
    }
}

struct Search {
    /// From the password's last character backwards.
    chosen: Vec<(char, Stroke, u8)>,
    guesses_left: usize,
}

impl Search {
    fn explains(&mut self, strokes: &[Stroke], password: &[char]) -> bool {
        let (Some((&character, earlier)), Some(&stroke)) = (password.split_last(), strokes.last())
        else {
            return strokes.is_empty() && password.is_empty();
        };
        let most: usize = password.iter().map(|&c| usize::from(most_strokes(c))).sum();
        if !(password.len()..=most).contains(&strokes.len()) || self.guesses_left == 0 {
            return false;
        }
        self.guesses_left -= 1;
        for taken in 1..=most_strokes(character) {
            let Some(rest) = strokes.len().checked_sub(taken.into()) else {
                break;
            };
            if taken == 1 && !self.can_give(stroke.keystroke.key, character) {
                continue;
            }
            self.chosen.push((character, stroke, taken));
            if self.explains(&strokes[..rest], earlier) {
                return true;
            }
            self.chosen.pop();
        }
        false
    }

    /// What holds in every layout: the space bar and the keypad give what they show, a letter or
    /// digit stays on its key, and no two Latin letters, nor two digits, share one.
    fn can_give(&self, key: Key, character: char) -> bool {
        if !key.keypad_characters().is_empty() {
            return key.keypad_characters().contains(character);
        }
        if character.is_ascii() && (character == ' ') != (key == Key::SPACE) {
            return false;
        }
        let direct = self.chosen.iter().filter(|(_, _, taken)| *taken == 1);
        direct
            .map(|&(other, stroke, _)| (other, stroke.keystroke.key))
            .filter(|(_, other_key)| other_key.keypad_characters().is_empty())
            .all(|(other, other_key)| {
                if other == character {
                    return other_key == key || !character.is_alphanumeric();
                }
                let both = |is: fn(&char) -> bool| is(&other) && is(&character);
                let rivals = both(char::is_ascii_digit)
                    || both(char::is_ascii_alphabetic) && !other.eq_ignore_ascii_case(&character);
                other_key != key || !rivals
            })
    }
}

fn most_strokes(character: char) -> u8 {
    match character {
        // Each is a dead key somewhere, which takes a space or a second press.
        '^' | '~' | '`' | '\'' | '"' => 2,
        _ if character.is_ascii() => 1,
        _ => 3,
    }
}
