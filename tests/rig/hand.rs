//! Who types, and what their fingers do: simulated typists, or people replayed from a file.

use std::collections::VecDeque;
use std::path::Path;

use evdev::KeyCode;
use ksd_rhythm::simulated::Typist;
use ksd_rhythm::{Key, Keystroke, Micros, Typing};

/// The rows of a US keyboard: plain, shifted, and the code of the first key.
const ROWS: [(&str, &str, u16); 7] = [
    ("1234567890-=", "!@#$%^&*()_+", 2),
    ("qwertyuiop[]", "QWERTYUIOP{}", 16),
    ("asdfghjkl;'`", "ASDFGHJKL:\"~", 30),
    ("\\zxcvbnm,./", "|ZXCVBNM<>?", 43),
    (" ", "", 57),
    ("\n", "", 28),
    ("\x08", "", 14),
];
pub(crate) const TYPINGS_PER_DAY: usize = 10;

/// Keystrokes from time zero, each perhaps with a modifier held at its press.
#[derive(Clone, Default)]
pub struct Script(pub Vec<(Keystroke, Option<KeyCode>)>);

#[derive(Clone)]
pub enum Hand {
    Simulated(Typist, String),
    Recorded(VecDeque<Script>),
}

/// The people of a file in the CMU layout.
pub struct People {
    pub password: String,
    /// Each with their sessions' typings.
    people: Vec<(String, Vec<Vec<Script>>)>,
}

impl Script {
    /// Quickly and evenly, as for a user name or a code. `\x08` is Backspace.
    pub fn of(text: &str) -> Self {
        let stroke = |(character, index): (char, i64)| {
            let (key, modifier) = key_for(character);
            let (down, up) = (
                Micros(index * 60_000),
                Some(Micros(index * 60_000 + 30_000)),
            );
            (Keystroke { key, down, up }, modifier)
        };
        Self(text.chars().zip(0..).map(stroke).collect())
    }

    pub fn control(letter: char) -> Self {
        let mut script = Self::of(&letter.to_string());
        script.0[0].1 = Some(KeyCode::KEY_LEFTCTRL);
        script
    }

    pub fn then(self, next: Script) -> Self {
        self.then_after(300, next)
    }

    pub fn then_after(mut self, millis: i64, next: Script) -> Self {
        let end = self
            .0
            .iter()
            .filter_map(|(stroke, _)| stroke.up)
            .max()
            .map_or(0, |up| up.0);
        let shift = end + millis * 1000 - next.0[0].0.down.0;
        self.0.extend(next.0.into_iter().map(|(stroke, modifier)| {
            let (down, up) = (
                Micros(stroke.down.0 + shift),
                stroke.up.map(|up| Micros(up.0 + shift)),
            );
            (Keystroke { down, up, ..stroke }, modifier)
        }));
        self
    }

    pub fn split_at(mut self, strokes: usize) -> (Self, Self) {
        let rest = self.0.split_off(strokes);
        (self, Self(rest))
    }

    /// The same rhythm on other keys.
    pub fn swapping(mut self, swaps: &[(KeyCode, KeyCode)]) -> Self {
        for (stroke, _) in &mut self.0 {
            let swap = swaps.iter().find(|(from, _)| from.0 == stroke.key.0);
            stroke.key = swap.map_or(stroke.key, |(_, to)| Key(to.0));
        }
        self
    }

    /// Presses (1) and releases (0), in time order.
    pub fn events(&self) -> Vec<(Micros, KeyCode, i32)> {
        let mut events = Vec::new();
        for &(Keystroke { key, down, up }, modifier) in &self.0 {
            events.extend(modifier.map(|modifier| (down, modifier, 1)));
            events.push((down, KeyCode(key.0), 1));
            events.extend(modifier.map(|modifier| (down, modifier, 0)));
            events.extend(up.map(|up| (up, KeyCode(key.0), 0)));
        }
        events.sort_by_key(|event| event.0);
        events
    }

    /// What the module should make of it, if it has no edits.
    pub fn typing(&self) -> Typing {
        Typing::from_keystrokes(&Vec::from_iter(self.0.iter().map(|(stroke, _)| *stroke)))
    }
}

impl Hand {
    pub fn simulated(seed: u64, password: &str) -> Self {
        Self::Simulated(Typist::new(seed), password.into())
    }

    /// The next typing of the password, with its Enter.
    pub fn typing(&mut self) -> Script {
        match self {
            Self::Simulated(typist, password) => {
                let (keys, modifiers): (Vec<_>, Vec<_>) =
                    password.chars().chain(['\n']).map(key_for).unzip();
                Script(typist.strike(&keys).into_iter().zip(modifiers).collect())
            }
            Self::Recorded(typings) => typings
                .pop_front()
                .expect("the file has too few typings of this person"),
        }
    }
}

impl People {
    pub fn read(path: &Path) -> Result<Self, String> {
        let dataset = ksd_lab::input::dataset(path).map_err(|error| format!("{error:#}"))?;
        let keys = dataset.subjects[0]
            .genuine
            .first()
            .map(|typing| typing.positions())
            .unwrap_or_default();
        // The layout says where Shift was held only in its header.
        let text = std::fs::read_to_string(path)
            .map_err(|error| error.to_string())?
            .to_lowercase();
        let holds = text
            .split([',', ';', '\t', '"'])
            .filter(|cell| cell.starts_with("h."));
        let modifiers: Vec<_> = holds
            .map(|hold| hold.contains("shift.").then_some(KeyCode::KEY_LEFTSHIFT))
            .collect();
        let typed = keys
            .iter()
            .zip(&modifiers)
            .map(|(stroke, shift)| character_of(stroke.key, shift.is_some()));
        let typed: Option<String> = typed.collect();
        let password = typed.as_deref().and_then(|typed| typed.strip_suffix('\n'));
        let password =
            password.ok_or("the header must name the password's keys, and end with H.Return")?;

        let script = |typing: &&ksd_lab::Recording| {
            Script(
                typing
                    .positions()
                    .into_iter()
                    .zip(modifiers.clone())
                    .collect(),
            )
        };
        let person = |subject: &ksd_lab::Subject| {
            let sessions = ksd_lab::dataset::sessions(&subject.genuine).into_iter();
            (
                subject.name.clone(),
                sessions.map(|s| s.iter().map(script).collect()).collect(),
            )
        };
        Ok(Self {
            password: password.into(),
            people: dataset.subjects.iter().map(person).collect(),
        })
    }

    pub fn names(&self) -> Vec<&str> {
        self.people.iter().map(|(name, _)| name.as_str()).collect()
    }

    pub fn session(&self, person: usize, session: usize) -> Hand {
        Hand::Recorded(self.people[person].1[session].iter().cloned().collect())
    }

    /// A person's hand on each of their first days. In a file with too few full sessions, their
    /// typings are dealt out to days in order.
    pub fn days(&self, person: usize, count: usize) -> Result<Vec<Hand>, String> {
        let (name, sessions) = &self.people[person];
        let all = sessions.concat();
        let mut days: Vec<_> = sessions
            .iter()
            .map(|s| &s[..s.len().min(TYPINGS_PER_DAY)])
            .collect();
        // As in the lab's protocols: the first day begins once the password has been practised.
        days[0] = sessions[0]
            .rchunks(TYPINGS_PER_DAY)
            .next()
            .unwrap_or_default();
        days.retain(|day| day.len() == TYPINGS_PER_DAY);
        if days.len() < count {
            days = all.chunks_exact(TYPINGS_PER_DAY).collect();
        }
        let needed = count * TYPINGS_PER_DAY;
        let days = days.get(..count).ok_or(format!(
            "{name} has {} typings, and needs {needed}",
            all.len()
        ))?;
        Ok(days
            .iter()
            .map(|day| Hand::Recorded(day.iter().cloned().collect()))
            .collect())
    }
}

fn key_for(character: char) -> (Key, Option<KeyCode>) {
    let place = |&(plain, shifted, first): &(&str, &str, u16)| {
        let shift = shifted
            .find(character)
            .map(|index| (index, Some(KeyCode::KEY_LEFTSHIFT)));
        let (index, modifier) = shift.or(plain.find(character).map(|index| (index, None)))?;
        Some((Key(first + index as u16), modifier))
    };
    ROWS.iter()
        .find_map(place)
        .expect("a character of the US layout")
}

fn character_of(key: Key, is_shifted: bool) -> Option<char> {
    ROWS.iter().find_map(|&(plain, shifted, first)| {
        let row = if is_shifted { shifted } else { plain };
        row.chars().nth(key.0.checked_sub(first)?.into())
    })
}
