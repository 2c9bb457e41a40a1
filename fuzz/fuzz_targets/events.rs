//! Key events through the line editor and the fit, twice, so that a known spelling is used too.

#![no_main]

use ksd_rhythm::recording::{Action, KeyEvent, awaits_release};
use ksd_rhythm::spelling::Spellings;
use ksd_rhythm::typing::MAX_CHARACTERS;
use ksd_rhythm::{Key, Keyboard, Micros, Recording};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut parts = data.split(|byte| *byte == 0xff);
    let password = parts.next().unwrap_or_default();
    let mut spellings = Spellings::default();
    for part in parts.take(3) {
        let event = |(pair, index): (&[u8], i64)| KeyEvent {
            keyboard: pair[0] >> 7,
            key: Key(u16::from(pair[0] & 0x7f)),
            action: [Action::Press, Action::Release, Action::Repeat][usize::from(pair[1] % 3)],
            at: Micros(index * 300_000 + i64::from(pair[1]) * 1000),
        };
        let pairs = part.chunks_exact(2).chain([&[28, 0][..]]);
        let events: Vec<_> = pairs.zip(0..).map(event).collect();
        let ended = events[events.len() - 1].at;
        awaits_release(&events, ended);
        let recording = Recording {
            keyboards: vec![Keyboard::default(); 2],
            events,
            ended,
        };
        if let Some(sample) = recording.sample(password, &mut spellings) {
            let characters = String::from_utf8_lossy(password).chars().count();
            assert_eq!(
                sample.typing.positions().len(),
                characters.min(MAX_CHARACTERS) + 1
            );
            assert!(sample.typing.is_seen_enough());
        }
    }
});
