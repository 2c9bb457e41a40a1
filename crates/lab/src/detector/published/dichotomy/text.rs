//! Features of long text: the usual hold of each common key and the usual step of each common pair
//! of keys, whatever was written.

use ksd_rhythm::key::Role;
use ksd_rhythm::{Key, Keystroke};

use crate::dataset::Recording;
use crate::detector::published::mean;
use crate::detector::published::norm::Norm;

/// The letter rows of a QWERTY keyboard, by the evdev code of their first key.
const ROWS: [(u16, &str); 3] = [(16, "qwertyuiop"), (30, "asdfghjkl"), (44, "zxcvbnm")];

/// The commonest in English. An underscore is the space bar.
const KEYS: &str = "_etaoinshrldumwycgfpb";
const DIGRAPHS: &str = "th he in er an re on at ou nd en to ha it is es e_ t_ s_ d_ _t _a _i _w _s";

const LEFT_HAND: &str = "qwertasdfgzxcvb";
const RIGHT_HAND: &str = "yuiophjklnm";
const GROUPS: [&str; 3] = [LEFT_HAND, RIGHT_HAND, "_"];

/// In seconds. Anything longer is a pause for thought.
const LONGEST: f64 = 0.6;

/// The mean of all keys counts as so many occurrences of each.
const FALLBACK_WEIGHT: usize = 2;

/// `None` for fewer than two keystrokes.
pub fn features(typing: &Recording) -> Option<Vec<f64>> {
    let strokes = Some(&typing.keystrokes).filter(|strokes| strokes.len() > 1)?;
    let holds = Observed::of(strokes, |stroke, _| {
        Some(stroke.up?.micros_since(stroke.down))
    });
    let steps = Observed::of(strokes, |stroke, next| {
        Some(next?.down.micros_since(stroke.down))
    });
    let flights = Observed::of(strokes, |stroke, next| {
        Some(next?.down.micros_since(stroke.up?))
    });

    let mut features = Vec::new();
    for observed in [&holds, &steps, &flights] {
        features.extend([observed.all.mean, observed.all.deviation]);
    }
    let keys = (0..KEYS.len()).map(|key| &KEYS[key..=key]);
    features.extend(keys.chain(GROUPS).map(|keys| holds.mean_of(keys, None)));
    let digraphs = DIGRAPHS.split(' ').map(|digraph| digraph.split_at(1));
    let groups = GROUPS
        .into_iter()
        .flat_map(|from| GROUPS.map(|to| (from, to)));
    for (from, to) in digraphs.chain(groups) {
        features.extend([&steps, &flights].map(|observed| observed.mean_of(from, Some(to))));
    }
    let share = |role| mean(strokes.iter().map(|s| f64::from(s.key.role() == role)));
    features.extend([Role::Backspace, Role::Modifier].map(share));
    features.push(mean(flights.timings.iter().map(|t| f64::from(t.2 < 0.0))));
    Some(features)
}

/// One kind of timing, wherever in the text it occurs.
struct Observed {
    /// The key, the next key, and seconds.
    timings: Vec<(u8, u8, f64)>,
    all: Norm,
}

impl Observed {
    fn of(
        strokes: &[Keystroke],
        micros: fn(&Keystroke, Option<&Keystroke>) -> Option<i64>,
    ) -> Self {
        let timing = |(index, stroke): (usize, &Keystroke)| {
            let next = strokes.get(index + 1);
            let seconds = micros(stroke, next)? as f64 / 1e6;
            let is_typed = stroke.key.role() != Role::Modifier && seconds.abs() <= LONGEST;
            is_typed.then(|| {
                (
                    letter(stroke.key),
                    next.map_or(0, |n| letter(n.key)),
                    seconds,
                )
            })
        };
        let timings: Vec<_> = strokes.iter().enumerate().filter_map(timing).collect();
        let all = Norm::of(timings.iter().map(|timing| timing.2));
        Self { timings, all }
    }

    /// Drawn towards the mean of all keys, which it falls back to where the text has none of these.
    fn mean_of(&self, keys: &str, next_keys: Option<&str>) -> f64 {
        let is_among = |keys: &str, key: u8| keys.bytes().any(|known| known == key);
        let wanted = (self.timings.iter()).filter(|(key, next, _)| {
            is_among(keys, *key) && next_keys.is_none_or(|n| is_among(n, *next))
        });
        let fallback = std::iter::repeat_n(self.all.mean, FALLBACK_WEIGHT);
        mean(wanted.map(|timing| timing.2).chain(fallback))
    }
}

/// Zero for a key that is neither a letter nor the space bar.
fn letter(key: Key) -> u8 {
    let in_row = |(first, row): &(u16, &str)| {
        let place = usize::from(key.0.checked_sub(*first)?);
        row.as_bytes().get(place).copied()
    };
    match key == Key::SPACE {
        true => b'_',
        false => ROWS.iter().find_map(in_row).unwrap_or(0),
    }
}
