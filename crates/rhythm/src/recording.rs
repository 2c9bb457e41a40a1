//! The key events of one prompt, and the typing of the password that they hold, if any.

use crate::fit::{self, Fit};
use crate::key::{Key, Role};
use crate::line::{Line, Repeats};
use crate::profile::{Keyboard, Sample};
use crate::spelling::{Spelling, Spellings};
use crate::time::Micros;

/// The longest that a prompt may take to return after the Enter that ended it.
const ENTER_LAG_MICROS: i64 = 1_000_000;

/// PAM's own limit on an answer. Nothing longer is looked for.
const MAX_PASSWORD_BYTES: usize = 512;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Press,
    Repeat,
    Release,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct KeyEvent {
    /// An index into [`Recording::keyboards`].
    pub keyboard: u8,
    pub key: Key,
    pub action: Action,
    pub at: Micros,
}

#[derive(Clone)]
pub struct Recording {
    pub keyboards: Vec<Keyboard>,
    /// In time order.
    pub events: Vec<KeyEvent>,
    /// When the prompt returned.
    pub ended: Micros,
}

opaque_debug!(KeyEvent, Recording);

/// Whether an unknown spelling is to be taken for the password's.
type Admit<'a> = dyn FnMut(Spelling) -> bool + 'a;

impl KeyEvent {
    pub fn presses_enter(&self) -> bool {
        self.action == Action::Press && self.key.role() == Role::Enter
    }
}

impl Recording {
    /// The typing of `password` that ended this prompt. Events that do not account for the
    /// password are somebody else's, and give `None`.
    pub fn sample(&self, password: &[u8], spellings: &mut Spellings) -> Option<Sample> {
        let known = spellings.known().to_vec();
        self.find(password, &known, &mut |spelling| spellings.admit(spelling))
    }

    /// As [`Self::sample`], but keys that the password was never typed on have no effect at all.
    pub fn sample_on_known_keys(&self, password: &[u8], spellings: &Spellings) -> Option<Sample> {
        self.find(password, spellings.known(), &mut |_| false)
    }

    fn find(&self, password: &[u8], known: &[Spelling], admit: &mut Admit) -> Option<Sample> {
        if password.len() > MAX_PASSWORD_BYTES {
            return None;
        }
        let password: Vec<char> = String::from_utf8_lossy(password).chars().collect();
        let fit = closing_enters(&self.events, self.ended)
            .find_map(|enter| self.fit_before(enter, &password, known, admit))?;
        Some(Sample {
            keyboard: self.keyboards.get(usize::from(fit.keyboard()))?.clone(),
            typing: fit.typing(),
        })
    }

    fn fit_before(
        &self,
        enter: usize,
        password: &[char],
        known: &[Spelling],
        admit: &mut Admit,
    ) -> Option<Fit> {
        // The console takes the kernel's auto-repeat; X and Wayland make their own, later.
        let lines = [Repeats::Typed, Repeats::Ignored].map(|r| Line::read(&self.events, enter, r));
        let likeliest = || lines.iter().map(Line::as_edited);
        let all = || likeliest().chain(lines.iter().flat_map(Line::other_readings));

        let mut best: Option<Fit> = None;
        for reading in all() {
            for spelling in known {
                let fit = fit::to_spelling(&reading, password, spelling);
                if fit.is_whole() {
                    return Some(fit);
                }
                best = best.filter(|best| best.seen() >= fit.seen()).or(Some(fit));
            }
        }
        let partial = best.filter(|fit| fit.typing().is_seen_enough());
        let in_any_layout = |reading| fit::to_any_layout(&reading, password);
        let unfamiliar = match partial {
            Some(_) => likeliest().find_map(in_any_layout),
            None => all().find_map(in_any_layout),
        };
        unfamiliar
            .and_then(|(fit, spelling)| admit(spelling).then_some(fit))
            .or(partial)
    }
}

/// Whether a character that was pressed before the closing Enter is still down, as happens
/// under rollover. Its release is worth a short wait.
pub fn awaits_release(events: &[KeyEvent], ended: Micros) -> bool {
    let Some(enter) = closing_enters(events, ended).next() else {
        return false;
    };
    let is_held = |(index, press): (usize, &KeyEvent)| {
        press.action == Action::Press
            && press.key.role() == Role::Character
            && crate::line::release_of(events, index).is_none()
    };
    // No hand has more keys down than this.
    events[..enter]
        .iter()
        .enumerate()
        .rev()
        .take(16)
        .any(is_held)
}

/// The presses of Enter that may have ended the prompt, latest first.
fn closing_enters(events: &[KeyEvent], ended: Micros) -> impl Iterator<Item = usize> {
    let closes = move |event: &KeyEvent| {
        event.presses_enter() && (0..=ENTER_LAG_MICROS).contains(&ended.micros_since(event.at))
    };
    let indices = (0..events.len()).rev();
    indices.filter(move |&index| closes(&events[index])).take(3)
}
