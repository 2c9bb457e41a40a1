//! Everything that is known of how the owner types: the sealed half of a record.

use serde::{Deserialize, Serialize};

use crate::habit::Update;
use crate::history::{Entry, History};
use crate::maturity::Maturity;
use crate::replay;
use crate::spelling::Spellings;
use crate::time::Day;
use crate::typing::Typing;
use crate::verifier::{Template, Verifier};

/// Past this many, the keyboard that was used longest ago is forgotten.
pub const MAX_KEYBOARDS: usize = 6;
pub const MAX_CANDIDATES: usize = 20;

/// With fewer typings than this, a keyboard's history is filled up from the best known one.
const SELF_SUFFICIENT_TYPINGS: usize = 10;

/// Whoever leads a profile away has written its latest typings himself. This many are distrusted.
const RECENT_TYPINGS: usize = 30;

/// A model of keyboard. Two of the same model share a history.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Keyboard {
    pub bus: u16,
    pub vendor: u16,
    pub product: u16,
    pub name: String,
}

/// A typing, and the keyboard that it came from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sample {
    pub keyboard: Keyboard,
    pub typing: Typing,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Profile {
    /// The one that was learnt on last comes last.
    keyboards: Vec<(Keyboard, History)>,
    /// Typings that kept missing under monitor, oldest first.
    candidates: Vec<(Day, Sample)>,
    pub maturity: Maturity,
    pub spellings: Spellings,
    #[serde(skip)]
    verifier: Verifier,
}

impl Profile {
    /// An empty profile with other weights than the shipped ones. They are not saved with it.
    pub fn judged_by(verifier: Verifier) -> Self {
        Self {
            verifier,
            ..Self::default()
        }
    }

    pub fn keyboards(&self) -> &[(Keyboard, History)] {
        &self.keyboards
    }

    pub fn candidates(&self) -> usize {
        self.candidates.len()
    }

    /// `None` while there is nothing to compare with.
    pub fn score(&self, sample: &Sample) -> Option<f32> {
        let probe = &sample.typing;
        let own = self.history_of(&sample.keyboard);
        let own = own.map_or(Vec::new(), |history| on_keys_of(history, probe));
        if own.len() >= SELF_SUFFICIENT_TYPINGS {
            return Some(self.score_against(&own, probe));
        }
        let mut reference = self.best_known(probe)?;
        reference.retain(|entry| !own.iter().any(|own| std::ptr::eq(*own, *entry)));
        // Digits from the keypad say nothing about digits from the top row.
        let agreeing = reference
            .last()
            .and_then(|e| probe.where_keys_agree(&e.typing));
        reference.extend(own);
        Some(self.score_against(&reference, agreeing.as_ref().unwrap_or(probe)))
    }

    /// The score that `sample` would have had some days of typing ago, if the history goes back so far.
    pub fn score_as_before(&self, sample: &Sample) -> Option<f32> {
        let mut entries = on_keys_of(self.history_of(&sample.keyboard)?, &sample.typing);
        entries.truncate(entries.len().saturating_sub(RECENT_TYPINGS));
        (entries.len() >= SELF_SUFFICIENT_TYPINGS)
            .then(|| self.score_against(&entries, &sample.typing))
    }

    pub fn is_replay(&self, typing: &Typing) -> bool {
        let mut stored = self.keyboards.iter().flat_map(|(_, h)| h.entries());
        stored.any(|entry| replay::is_replay(typing, &entry.typing))
    }

    /// What learning `sample` would do to its keyboard's habit.
    pub fn update_for(&self, sample: &Sample) -> Update {
        let history = self.history_of(&sample.keyboard);
        history.map_or_else(Update::default, |history| {
            history.update_for(&sample.typing)
        })
    }

    /// `passed` says whether the typing would have passed alone.
    pub fn learn(&mut self, sample: Sample, day: Day, passed: bool) -> Update {
        let known = self
            .keyboards
            .iter()
            .position(|(k, _)| *k == sample.keyboard);
        let mut history = known.map_or_else(History::default, |i| self.keyboards.remove(i).1);
        let update = history.learn(sample.typing, day);
        if self.keyboards.len() == MAX_KEYBOARDS {
            self.keyboards.remove(0);
        }
        self.keyboards.push((sample.keyboard, history));
        self.maturity.record(day, passed);
        // Each pass cancels a miss, so only misses that go on add up to a candidate.
        if passed && !self.candidates.is_empty() {
            self.candidates.remove(0);
        }
        update
    }

    pub fn add_candidate(&mut self, sample: Sample, day: Day) {
        if self.candidates.len() == MAX_CANDIDATES {
            self.candidates.remove(0);
        }
        self.candidates.push((day, sample));
    }

    /// A new profile from the candidates alone. It has to mature like any other.
    pub fn adopt_candidates(&self, threshold: f32) -> Self {
        let mut adopted = Self {
            spellings: self.spellings.clone(),
            ..Self::judged_by(self.verifier.clone())
        };
        for (day, sample) in &self.candidates {
            let passed = adopted.score(sample).is_some_and(|s| s >= threshold);
            adopted.learn(sample.clone(), *day, passed);
        }
        adopted
    }

    fn history_of(&self, keyboard: &Keyboard) -> Option<&History> {
        let found = self.keyboards.iter().find(|(known, _)| known == keyboard);
        found.map(|(_, history)| history)
    }

    fn score_against(&self, entries: &[&Entry], probe: &Typing) -> f32 {
        let typings: Vec<_> = entries.iter().map(|entry| &entry.typing).collect();
        self.verifier.score(&Template::fit(&typings), probe)
    }

    /// The longest history on the probe's keys if that is long enough, else the longest on any.
    fn best_known(&self, probe: &Typing) -> Option<Vec<&Entry>> {
        let histories = || self.keyboards.iter().map(|(_, history)| history);
        let same_keys = histories().map(|history| on_keys_of(history, probe));
        let any_keys = histories().flat_map(|history| {
            let entries = history.entries();
            // Some typing in every few stands for each way of typing that is in real use.
            let examples = entries.iter().step_by(SELF_SUFFICIENT_TYPINGS / 2);
            examples.map(|example| on_keys_of(history, &example.typing))
        });
        same_keys
            .max_by_key(Vec::len)
            .filter(|entries| entries.len() >= SELF_SUFFICIENT_TYPINGS)
            .or_else(|| any_keys.max_by_key(Vec::len))
    }
}

fn on_keys_of<'a>(history: &'a History, typing: &Typing) -> Vec<&'a Entry> {
    let entries = history.entries().iter();
    entries.filter(|e| e.typing.has_keys_of(typing)).collect()
}
