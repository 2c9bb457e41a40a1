//! What `evemu-record` prints: a device's description, and then a line for each event.

use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use evdev::{EventType, KeyCode, SynchronizationCode};
use ksd_rhythm::recording::{Action, KeyEvent};
use ksd_rhythm::{Key, Micros};

use super::{events, instant, line_end};
use crate::dataset::Recording;

/// A keyboard with a touchpad reports its buttons as keys.
const BUTTONS: Range<u16> = KeyCode::BTN_0.0..KeyCode::KEY_OK.0;

/// It opens with comments, and then the device's name or the first event.
pub fn is_one(text: &str) -> bool {
    let mut lines = text.split(line_end(text)).map(str::trim);
    let first = lines.find(|line| !line.is_empty() && !line.starts_with('#'));
    text.starts_with("# EVEMU")
        || first.is_some_and(|line| line.starts_with("N: ") || line.starts_with("E: "))
}

/// Each line that was typed is one typing.
pub fn read(text: &str, source: &str) -> Result<Vec<Recording>> {
    let mut events: Vec<KeyEvent> = Vec::new();
    for (line, number) in text.split(line_end(text)).zip(1_usize..) {
        let Some(fields) = line.trim_start().strip_prefix("E:") else {
            continue;
        };
        let Some(event) = key_event(fields).with_context(|| format!("line {number}"))? else {
            continue;
        };
        let in_order = events.last().is_none_or(|last| last.at <= event.at);
        ensure!(in_order, "line {number}: the time goes back");
        events.push(event);
    }
    let strokes = events::keystrokes(&events);
    let typing = |(line, sample): (&[_], usize)| {
        Recording::new([source, source, &sample.to_string()], line.to_vec()).timed_from_zero()
    };
    Ok(events::lines(&strokes).zip(1..).map(typing).collect())
}

fn key_event(fields: &str) -> Result<Option<KeyEvent>> {
    let (at, kind, code, value) = numbers(fields).context(
        "an event needs seconds, a type, a code and a value, as in `E: 0.25 0001 001e 0001`",
    )?;
    if kind == EventType::SYNCHRONIZATION && code == SynchronizationCode::SYN_DROPPED.0 {
        bail!("the kernel dropped events here, so the keys around it cannot be paired");
    }
    if kind != EventType::KEY || BUTTONS.contains(&code) {
        return Ok(None);
    }
    let action = match value {
        0 => Action::Release,
        1 => Action::Press,
        2 => Action::Repeat,
        _ => bail!("a key's value is {value}, which is not 0, 1 or 2"),
    };
    Ok(Some(KeyEvent {
        keyboard: 0,
        key: Key(code),
        action,
        at,
    }))
}

fn numbers(fields: &str) -> Option<(Micros, EventType, u16, i32)> {
    let mut fields = fields.split('#').next()?.split_whitespace();
    let at = instant(fields.next()?.parse::<f64>().ok()? * 1000.0)?;
    let mut hexadecimal = || u16::from_str_radix(fields.next()?, 16).ok();
    let (kind, code) = (EventType(hexadecimal()?), hexadecimal()?);
    Some((at, kind, code, fields.next()?.parse().ok()?))
}
