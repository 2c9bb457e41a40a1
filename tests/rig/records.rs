//! Records written directly, for tests that begin after enrolment, and a look inside sealed ones.

use ksd_auth::codes::Codes;
use ksd_auth::record::Record;
use ksd_auth::seal::SealKey;
use ksd_auth::store::Store;
use ksd_auth::{Opened, Secret, now};
use ksd_rhythm::evidence::Preset;
use ksd_rhythm::features::timings;
use ksd_rhythm::recording::{Action, KeyEvent};
use ksd_rhythm::{Key, Keyboard, Profile, Recording, Typing, UnixTime};

use crate::Script;
use crate::guest::KEYBOARD_NAME;
use crate::hand::TYPINGS_PER_DAY;

pub struct Seeded {
    pub phone_secret: String,
    pub recovery_codes: Vec<String>,
}

/// A record with codes that has learnt `typings`, ten on each of the last few days.
pub fn seed(
    store: &Store,
    name: &str,
    password: &str,
    typings: &[Script],
    enforced: bool,
) -> Seeded {
    let locked = store.lock().unwrap();
    let key = SealKey::for_profile_in(store, &Secret::new(password.as_bytes())).unwrap();
    locked.save(&Record::new(name, now())).unwrap();
    let mut opened = Opened::load(store, &key)
        .unwrap()
        .err()
        .unwrap()
        .start_anew();
    for (days_ago, day) in typings.rchunks(TYPINGS_PER_DAY).enumerate().rev() {
        let then = UnixTime(now().0 - (days_ago as u64 + 1) * UnixTime::DAY);
        for script in day {
            let sample =
                recording_of(script).sample(password.as_bytes(), &mut opened.profile.spellings);
            opened
                .account(Preset::default().threshold(), then)
                .enrol(sample.unwrap());
        }
    }
    opened.save_profile(&locked, &key).unwrap();
    (opened.record.standing.enforced, opened.record.is_untold) = (enforced, false);
    locked.save_with_marker(&opened.record).unwrap();
    let (codes, recovery_codes) = Codes::generate().unwrap();
    locked.save(&codes).unwrap();
    Seeded {
        phone_secret: codes.phone_secret(),
        recovery_codes,
    }
}

/// What a listener would hear of it on the guest's usual keyboard.
pub fn recording_of(script: &Script) -> Recording {
    let event = |(at, key, value): (_, evdev::KeyCode, i32)| KeyEvent {
        keyboard: 0,
        key: Key(key.0),
        action: if value == 1 {
            Action::Press
        } else {
            Action::Release
        },
        at,
    };
    Recording {
        keyboards: vec![Keyboard {
            bus: evdev::BusType::BUS_VIRTUAL.0,
            name: KEYBOARD_NAME.into(),
            ..Keyboard::default()
        }],
        events: script.events().into_iter().map(event).collect(),
        ended: script.0.last().unwrap().0.down,
    }
}

pub fn stored_profile(store: &Store, password: &str) -> Profile {
    let key = SealKey::for_profile_in(store, &Secret::new(password.as_bytes())).unwrap();
    let opened = Opened::load(store, &key).unwrap().ok();
    opened.expect("the password opens the profile").profile
}

/// Over dwell, down-down, flight and up-up at every position. Both must lack the same ones.
#[track_caller]
pub fn largest_gap_ms(captured: &Typing, expected: &Typing) -> f32 {
    assert!(captured.has_keys_of(expected), "the keys differ");
    let values = |typing| {
        Vec::from_iter(timings(typing).flat_map(|t| [t.dwell, t.down_down, t.flight, t.up_up]))
    };
    let pairs = values(captured).into_iter().zip(values(expected));
    let gap = |(index, pair)| match pair {
        (Some(captured), Some(expected)) => f32::abs(captured - expected) * 1000.0,
        (None, None) => 0.0,
        _ => panic!("timing {index} is on one side only: {pair:?}"),
    };
    pairs.enumerate().map(gap).fold(0.0, f32::max)
}
