//! How often an owner is taken for a replay, and how often a replay is known for one.

use fastrand::Rng;
use ksd_rhythm::time::Day;
use ksd_rhythm::{Key, Keyboard, Keystroke, Micros, Profile, Sample, Typing};

use crate::dataset::Subject;
use crate::figures::{Outcome, Tally};

const WHOLE: usize = usize::MAX;

/// The name of the rate, the keyboard's polling interval in microseconds, and the keys that count.
const OWNERS: [(&str, i64, usize); 4] = [
    ("owner_taken_for_replay", 1, WHOLE),
    ("owner_at_8_ms_polling", 8000, WHOLE),
    ("owner_at_16_ms_polling", 16_000, WHOLE),
    ("owner_at_16_ms_with_six_characters", 16_000, 7),
];

/// The name of the rate, and how many microseconds each event may be off either way.
const REPLAYS: [(&str, i64); 2] = [("uinput_replay_caught", 100), ("usb_replay_caught", 4000)];

pub fn live(subject: &Subject) -> Outcome {
    let mut rng = Rng::with_seed(1);
    let typings: Vec<_> = subject.genuine.iter().map(|t| t.positions()).collect();
    let mut rates = Vec::new();
    for (name, interval, keys) in OWNERS {
        let (mut profile, mut tally) = (Profile::default(), Tally::default());
        for strokes in &typings {
            let phase = rng.i64(0..interval);
            let polled = |at: Micros| Micros((at.0 + phase).div_euclid(interval) * interval);
            let typing = retimed(&strokes[..strokes.len().min(keys)], polled);
            tally.count(profile.is_replay(&typing));
            learn(&mut profile, typing);
        }
        rates.push(tally.named(name));
    }
    for (name, jitter) in REPLAYS {
        let mut tally = Tally::default();
        for strokes in &typings {
            let mut profile = Profile::default();
            learn(&mut profile, retimed(strokes, |at| at));
            let replayed = retimed(strokes, |at| Micros(at.0 + rng.i64(-jitter..=jitter)));
            tally.count(profile.is_replay(&replayed));
        }
        rates.push(tally.named(name));
    }
    Outcome {
        subject: subject.name.clone(),
        rates,
        ..Outcome::default()
    }
}

/// The last key stands for Enter, whose release the module never has.
fn retimed(strokes: &[Keystroke], mut time: impl FnMut(Micros) -> Micros) -> Typing {
    let retime = |stroke: &Keystroke| Keystroke {
        key: stroke.key,
        down: time(stroke.down),
        up: stroke.up.map(&mut time),
    };
    let mut strokes: Vec<_> = strokes.iter().map(retime).collect();
    if let Some(last) = strokes.last_mut() {
        last.key = Key::ENTER;
    }
    Typing::from_keystrokes(&strokes)
}

fn learn(profile: &mut Profile, typing: Typing) {
    let keyboard = Keyboard::default();
    profile.learn(Sample { keyboard, typing }, Day::default(), true);
}
