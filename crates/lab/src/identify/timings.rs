//! What is measured of each keystroke in free text. Shift and Backspace count like any other key.

use ksd_rhythm::{Keystroke, Micros};

/// The hold, and from the key before: down to down, up to down, up to up.
pub const CHANNELS: usize = 4;

/// Anything longer is a pause for thought.
const LONGEST_MICROS: i64 = 3_000_000;

pub struct Timing {
    pub channel: usize,
    pub key: u16,
    /// A hold has none.
    pub previous: Option<u16>,
    pub micros: i64,
}

/// Those of the keystroke at `index`.
pub fn of(strokes: &[Keystroke], index: usize) -> impl Iterator<Item = Timing> {
    let stroke = strokes[index];
    let span = |start: Option<Micros>, end: Option<Micros>| Some(end?.micros_since(start?));
    let before = strokes[..index].last();
    let before = before.filter(|b| stroke.down.micros_since(b.down) < LONGEST_MICROS);
    let (down, up) = (before.map(|b| b.down), before.and_then(|b| b.up));
    let spans: [_; CHANNELS] = [
        span(Some(stroke.down), stroke.up).filter(|hold| *hold < LONGEST_MICROS),
        span(down, Some(stroke.down)),
        span(up, Some(stroke.down)),
        span(up, stroke.up),
    ];
    let previous = before.map(|b| b.key.0);
    spans
        .into_iter()
        .enumerate()
        .filter_map(move |(channel, micros)| {
            Some(Timing {
                channel,
                key: stroke.key.0,
                previous: previous.filter(|_| channel > 0),
                micros: micros?,
            })
        })
}
