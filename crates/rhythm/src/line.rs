//! Replays key events through a line editor, to find the keystrokes that are left at Enter.

use crate::key::{Key, Role};
use crate::recording::{Action, KeyEvent};
use crate::typing::Keystroke;

/// How far the last edit may be off the count that the events suggest.
const MAX_MISCOUNT: usize = 80;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Repeats {
    Typed,
    Ignored,
}

#[derive(Clone, Copy)]
pub struct Stroke {
    pub keystroke: Keystroke,
    pub keyboard: u8,
    /// Counts strokes and edits alike, so that a gap in it shows where the flow was broken.
    pub serial: usize,
}

/// One guess at the strokes in the line when Enter was pressed.
pub struct Reading {
    pub strokes: Vec<Stroke>,
    pub enter: Stroke,
}

pub struct Line {
    strokes: Vec<Stroke>,
    enter: Stroke,
    /// The line as it stood before the last run of edits.
    before_edit: Vec<Stroke>,
    /// How many of those strokes the edits seem to have left.
    left_by_edit: usize,
    editing: bool,
}

impl Line {
    /// The line that the Enter at `events[enter]` closed.
    pub fn read(events: &[KeyEvent], enter: usize, repeats: Repeats) -> Self {
        let stroke = |index: usize, serial| Stroke {
            keystroke: Keystroke {
                key: events[index].key,
                down: events[index].at,
                up: release_of(events, index).map(|release| release.at),
            },
            keyboard: events[index].keyboard,
            serial,
        };
        let mut line = Self {
            strokes: Vec::new(),
            enter: stroke(enter, 0),
            before_edit: Vec::new(),
            left_by_edit: 0,
            editing: false,
        };
        let mut controls_down: Vec<Key> = Vec::new();
        let mut serial = 0;
        for (index, event) in events[..enter].iter().enumerate() {
            match (event.key.role(), event.action) {
                (Role::Control, action) => {
                    controls_down.retain(|key| *key != event.key);
                    controls_down.extend((action != Action::Release).then_some(event.key));
                }
                (Role::Modifier, _) | (_, Action::Release) => {}
                (_, Action::Repeat) if repeats == Repeats::Ignored => {}
                (Role::Character, Action::Press) if controls_down.is_empty() => {
                    serial += 1;
                    line.push(stroke(index, serial));
                }
                (Role::Character, Action::Repeat) if controls_down.is_empty() => {
                    // The machine typed it: it takes a place, but has no rhythm on either side.
                    let mut repeated = stroke(index, serial + 2);
                    repeated.keystroke.up = None;
                    serial += 3;
                    line.push(repeated);
                    line.edit(line.strokes.len());
                }
                (Role::Backspace, _) if controls_down.is_empty() => {
                    serial += 1;
                    line.edit(line.strokes.len().saturating_sub(1));
                }
                // Colemak makes Caps Lock a Backspace. Otherwise it is part of the flow.
                (Role::Lock, _) => line.edit(line.strokes.len()),
                (Role::Other, _) => {
                    serial += 1;
                    line.edit(line.strokes.len());
                }
                // Ctrl-U and Ctrl-W, on whichever key the layout has them.
                (Role::Character | Role::Backspace, _) => {
                    serial += 1;
                    line.edit(0);
                }
                (Role::Enter, _) => {
                    line.edit(0);
                    line.before_edit.clear();
                }
            }
        }
        line.enter.serial = serial + 1;
        line.enter.keystroke.key = Key::ENTER;
        line
    }

    pub fn as_edited(&self) -> Reading {
        self.reading(self.left_by_edit)
    }

    /// Events do not say how much the last edit really erased: a held Backspace repeats at the
    /// desktop's own rate, and one Backspace may undo a dead key with its letter. These are the
    /// other counts, nearest first.
    pub fn other_readings(&self) -> impl Iterator<Item = Reading> {
        let left = self.left_by_edit;
        (1..=MAX_MISCOUNT)
            .flat_map(move |off| [left.checked_sub(off), Some(left + off)])
            .flatten()
            .filter(|left| *left <= self.before_edit.len())
            .map(|left| self.reading(left))
    }

    fn reading(&self, left: usize) -> Reading {
        Reading {
            strokes: [
                &self.before_edit[..left],
                &self.strokes[self.left_by_edit..],
            ]
            .concat(),
            enter: self.enter,
        }
    }

    fn push(&mut self, stroke: Stroke) {
        self.strokes.push(stroke);
        self.editing = false;
    }

    fn edit(&mut self, leaving: usize) {
        if !std::mem::replace(&mut self.editing, true) {
            self.before_edit.clone_from(&self.strokes);
        }
        self.strokes.truncate(leaving);
        self.left_by_edit = leaving;
    }
}

/// The release that ends the press at `events[press]`, unless the key went down again first.
pub fn release_of(events: &[KeyEvent], press: usize) -> Option<&KeyEvent> {
    let KeyEvent { keyboard, key, .. } = events[press];
    let later = events[press + 1..].iter();
    later
        .filter(|event| event.keyboard == keyboard && event.key == key)
        .find(|event| event.action != Action::Repeat)
        .filter(|event| event.action == Action::Release)
}
