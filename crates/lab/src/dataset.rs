//! Recorded typings, whatever file they came from.

use std::collections::HashMap;
use std::num::NonZeroUsize;

use ksd_rhythm::key::Role;
use ksd_rhythm::typing::Position;
use ksd_rhythm::{Key, Keystroke, Micros, Typing};

use crate::content::commonest;

/// Subjects are left out of training in this many groups.
pub const FOLDS: usize = 3;

#[derive(Clone, Debug, Default)]
pub struct Dataset {
    /// In the order of their first appearance.
    pub subjects: Vec<Subject>,
}

/// An account, and everything that was typed at it.
#[derive(Clone, Debug)]
pub struct Subject {
    pub name: String,
    /// In time order.
    pub genuine: Vec<Recording>,
    /// Other people's typings of this account's password.
    pub impostors: Vec<Recording>,
}

/// One typing as the file has it, modifiers and corrections included.
#[derive(Clone, Debug, PartialEq)]
pub struct Recording {
    pub subject: String,
    pub session: String,
    pub sample: String,
    pub genuine: bool,
    /// In press order.
    pub keystrokes: Vec<Keystroke>,
}

impl Dataset {
    pub fn new(recordings: Vec<Recording>) -> Self {
        let mut subjects = Vec::new();
        let mut places = HashMap::new();
        for recording in recordings {
            let place = *places.entry(recording.subject.clone()).or_insert_with(|| {
                subjects.push(Subject {
                    name: recording.subject.clone(),
                    genuine: Vec::new(),
                    impostors: Vec::new(),
                });
                subjects.len() - 1
            });
            match recording.genuine {
                true => subjects[place].genuine.push(recording),
                false => subjects[place].impostors.push(recording),
            }
        }
        Self { subjects }
    }

    /// Where it has none, subjects stand in as each other's impostors.
    pub fn has_impostors(&self) -> bool {
        self.subjects.iter().any(|s| !s.impostors.is_empty())
    }

    pub fn only(&self, wanted: impl Fn(&Subject) -> bool) -> Self {
        let subjects = self.subjects.iter().filter(|s| wanted(s));
        Self {
            subjects: subjects.cloned().collect(),
        }
    }

    /// For a set that was recorded without sessions: every so many typings count as one.
    pub fn in_sessions_of(mut self, size: NonZeroUsize) -> Self {
        for subject in &mut self.subjects {
            for (index, typing) in subject.genuine.iter_mut().enumerate() {
                typing.session = (index / size + 1).to_string();
            }
        }
        self
    }

    /// A longer password than any that was recorded: each person's n-th typing here, and then
    /// their n-th in `next`. Those who are not in both are dropped.
    pub fn joined(mut self, next: Self) -> Self {
        self.subjects.retain_mut(|subject| {
            let same = next.same_person_as(subject);
            let endings = same.map_or(&[][..], |same| &same.genuine);
            subject.genuine.truncate(endings.len());
            for (typing, ending) in subject.genuine.iter_mut().zip(endings) {
                typing.go_on_with(ending);
            }
            !subject.genuine.is_empty()
        });
        self
    }

    /// By name, or else by a number that nobody else here has.
    fn same_person_as(&self, other: &Subject) -> Option<&Subject> {
        let is_numbered = |subject: &Subject| subject.name.contains(|c: char| c.is_ascii_digit());
        let shares_number =
            |s: &&Subject| is_numbered(s) && is_numbered(other) && s.number() == other.number();
        let mut numbered = self.subjects.iter().filter(shares_number);
        let named = self.subjects.iter().find(|s| s.name == other.name);
        named.or_else(|| numbered.next().filter(|_| numbered.next().is_none()))
    }
}

impl Subject {
    /// The digits of the name. `S107a` and `S107e` are one person, in two files.
    pub fn number(&self) -> usize {
        let digits = self.name.chars().filter_map(|c| c.to_digit(10));
        digits.fold(0, |number: usize, digit| {
            number.wrapping_mul(10).wrapping_add(digit as usize)
        })
    }

    /// Dealt out in threes, because GREYC web has no account whose number three divides.
    pub fn fold(&self) -> usize {
        self.number() / 3 % FOLDS
    }
}

impl Recording {
    /// A genuine typing.
    pub fn new(name: [&str; 3], keystrokes: Vec<Keystroke>) -> Self {
        let [subject, session, sample] = name.map(str::to_owned);
        Self {
            subject,
            session,
            sample,
            genuine: true,
            keystrokes,
        }
    }

    /// The subject, the session and the sample.
    pub fn name(&self) -> [&str; 3] {
        [&self.subject, &self.session, &self.sample]
    }

    /// With times counted from its first press.
    pub fn timed_from_zero(mut self) -> Self {
        let start = self.keystrokes.first().map_or(Micros(0), |s| s.down);
        let since_start = |at: Micros| Micros(at.micros_since(start));
        for stroke in &mut self.keystrokes {
            (stroke.down, stroke.up) = (since_start(stroke.down), stroke.up.map(since_start));
        }
        self
    }

    /// What the module would keep of it.
    pub fn typing(&self) -> Typing {
        let measure = |(stroke, previous)| Position::measure(stroke, previous);
        Typing::new(self.surviving().into_iter().map(measure).collect())
    }

    /// The keystrokes that left a character, and Enter.
    pub fn positions(&self) -> Vec<Keystroke> {
        self.surviving().into_iter().map(|(s, _)| s).collect()
    }

    /// The step between the two is taken at the pace of the first.
    fn go_on_with(&mut self, ending: &Self) {
        let (Some(first), Some(last), Some(next)) = (
            self.keystrokes.first(),
            self.keystrokes.last(),
            ending.keystrokes.first(),
        ) else {
            return;
        };
        let pace = last.down.micros_since(first.down) / self.keystrokes.len() as i64;
        let delay = last.down.micros_since(next.down) + pace;
        let later = |at: Micros| Micros(at.0 + delay);
        self.keystrokes
            .extend(ending.keystrokes.iter().map(|stroke| Keystroke {
                key: stroke.key,
                down: later(stroke.down),
                up: stroke.up.map(later),
            }));
    }

    /// Each with the keystroke before it, unless a correction came between them.
    fn surviving(&self) -> Vec<(Keystroke, Option<Keystroke>)> {
        let mut surviving = Vec::with_capacity(self.keystrokes.len());
        let mut previous = None;
        let mut control_until = None;
        for &stroke in &self.keystrokes {
            let key = match stroke.key.role() {
                Role::Control => {
                    control_until = stroke.up.max(control_until);
                    continue;
                }
                // Ctrl-U and its like.
                Role::Character | Role::Backspace if Some(stroke.down) < control_until => {
                    surviving.clear();
                    previous = None;
                    continue;
                }
                Role::Enter => Key::ENTER,
                Role::Character => stroke.key,
                _ if stroke.key == Key::UNKNOWN => stroke.key,
                Role::Modifier | Role::Lock => continue,
                role @ (Role::Backspace | Role::Other) => {
                    surviving.pop_if(|_| role == Role::Backspace);
                    previous = None;
                    continue;
                }
            };
            surviving.push((Keystroke { key, ..stroke }, previous.replace(stroke)));
        }
        surviving
    }
}

/// Groups typings by session, in the order in which the sessions begin.
pub fn sessions<'a>(typings: impl IntoIterator<Item = &'a Recording>) -> Vec<Vec<&'a Recording>> {
    let mut sessions: Vec<Vec<&Recording>> = Vec::new();
    let mut places = HashMap::new();
    for typing in typings {
        let place = *places.entry(&typing.session).or_insert(sessions.len());
        match sessions.get_mut(place) {
            Some(session) => session.push(typing),
            None => sessions.push(vec![typing]),
        }
    }
    sessions
}

/// The commonest number of positions, which is taken for the password's. The earliest wins a tie.
pub fn usual_length<'a>(typings: impl IntoIterator<Item = &'a Recording>) -> Option<usize> {
    let lengths = typings.into_iter().map(|t| t.surviving().len());
    commonest(lengths.filter(|length| *length > 0)).map(|(length, _)| length)
}
