//! Picks a line's own keystrokes from all that the keyboards gave.

use ksd_rhythm::key::Role;
use ksd_rhythm::spelling::Spellings;
use ksd_rhythm::{Keystroke, Micros};

use crate::dataset::Recording;
use crate::input::events;

pub struct Line {
    /// As the terminal gave it.
    pub text: String,
    pub heard: ksd_rhythm::Recording,
}

impl Line {
    /// The shortest run of keystrokes up to Enter that gives the text, with the Shift before it.
    /// Earlier ones may have gone to another window, or be another person's.
    pub fn keystrokes(&self) -> Option<Vec<Keystroke>> {
        let strokes = events::keystrokes(&self.heard.events);
        let is_finished = |line: &&[Keystroke]| line[line.len() - 1].key.role() == Role::Enter;
        let line = events::lines(&strokes).filter(is_finished).last()?;
        let characters = self.text.chars().count();
        let gives_the_text = |start: &usize| {
            let run = Recording::new([""; 3], line[*start..].to_vec());
            run.positions().len() > characters && self.is_typed_since(line[*start].down)
        };
        let start = (0..line.len()).rev().find(gives_the_text)?;
        let modifies = |s: &&Keystroke| matches!(s.key.role(), Role::Modifier | Role::Lock);
        let modifiers = line[..start].iter().rev().take_while(modifies).count();
        Some(line[start - modifiers..].to_vec())
    }

    /// By the module's own test of whether key events account for a password.
    fn is_typed_since(&self, start: Micros) -> bool {
        let mut heard = self.heard.clone();
        heard.events.retain(|event| event.at >= start);
        let sample = heard.sample(self.text.as_bytes(), &mut Spellings::default());
        sample.is_some()
    }
}
