//! Pairs presses with releases.

use std::collections::HashMap;

use ksd_rhythm::Keystroke;
use ksd_rhythm::key::Role;
use ksd_rhythm::recording::{Action, KeyEvent};

/// In press order. A key that is held until it repeats is one keystroke, and a release whose press
/// came before the recording began is none.
pub fn keystrokes(events: &[KeyEvent]) -> Vec<Keystroke> {
    let mut strokes: Vec<Keystroke> = Vec::new();
    let mut held = HashMap::new();
    for event in events {
        let key = (event.keyboard, event.key);
        match event.action {
            Action::Repeat => {}
            // Browsers report a repeat as one more press, and only the latest key repeats.
            Action::Press if held.get(&key).is_some_and(|&at| at + 1 == strokes.len()) => {}
            Action::Press => {
                held.insert(key, strokes.len());
                strokes.push(Keystroke {
                    key: event.key,
                    down: event.at,
                    up: None,
                });
            }
            Action::Release => {
                if let Some(at) = held.remove(&key) {
                    strokes[at].up = Some(event.at);
                }
            }
        }
    }
    strokes
}

/// Each up to and including its Enter, but for those with nothing before it.
pub fn lines(strokes: &[Keystroke]) -> impl Iterator<Item = &[Keystroke]> {
    let is_enter = |stroke: &Keystroke| stroke.key.role() == Role::Enter;
    let lines = strokes.split_inclusive(is_enter);
    lines.filter(move |line| !is_enter(&line[0]))
}
