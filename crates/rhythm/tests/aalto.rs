//! Edit handling against real sentences, each standing in for a password: the 136M Keystrokes
//! set of Dhakal, Feit, Kristensson and Oulasvirta (CHI 2018).

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ksd_rhythm::key::Role;
use ksd_rhythm::recording::{Action, KeyEvent};
use ksd_rhythm::spelling::Spellings;
use ksd_rhythm::{Key, Keyboard, Micros, Recording};

struct Sentence {
    text: String,
    /// The browser's key code, press and release.
    strokes: Vec<(u16, i64, i64)>,
}

#[test]
fn real_sentences_with_their_typos_line_up_with_their_text() {
    let fallback = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data");
    let data = std::env::var_os("KSD_DATA").map_or(fallback, PathBuf::from);
    let Ok(files) = data.join("aalto").read_dir() else {
        println!("skipped: the Aalto sentences are not in {}", data.display());
        return;
    };
    let (mut all, mut edited, mut seen, mut seen_edited, mut explained) = (0, 0, 0, 0, 0);
    let (mut intervals, mut kept) = (0, 0);
    for sentence in files.flat_map(|file| read(&file.unwrap().path())) {
        let codes: Option<Vec<_>> = sentence.text.chars().map(browser_code).collect();
        let Some(codes) = codes.filter(|codes| !codes.is_empty()) else {
            continue;
        };
        let was_edited = sentence.strokes.iter().any(|stroke| stroke.0 == 8);
        all += 1;
        edited += usize::from(was_edited);

        let mut spellings = Spellings::default();
        let clean: Vec<_> = (codes.iter().zip(0..))
            .map(|(&c, n)| (c, n * 9, n * 9 + 5))
            .collect();
        let password = sentence.text.as_bytes();
        assert!(recording(&clean).sample(password, &mut spellings).is_some());
        let sample = recording(&sentence.strokes).sample(password, &mut spellings);

        if let Some(holds) = holds_by_plain_editing(&sentence.strokes, &codes) {
            explained += 1;
            let positions = sample.as_ref().expect(&sentence.text).typing.positions();
            for (position, hold) in positions.iter().rev().skip(1).zip(holds.iter().rev()) {
                let measured = position
                    .dwell
                    .seconds()
                    .map(|s| (s * 1000.0).round() as i64);
                assert_eq!(
                    measured,
                    Some(*hold).filter(|h| *h <= 3000),
                    "{}",
                    sentence.text
                );
            }
        }
        let Some(sample) = sample else { continue };
        seen += 1;
        if was_edited {
            seen_edited += 1;
            let positions = &sample.typing.positions()[1..];
            intervals += positions.len();
            kept += positions
                .iter()
                .filter(|p| p.down_down.seconds().is_some())
                .count();
        }
    }
    println!("seen: {seen} of {all} sentences, and {seen_edited} of the {edited} with Backspace");
    println!("those kept {kept} of their {intervals} intervals");
    println!("every hold was right in the {explained} whose keys alone give their text");
    assert!(all > 2000 && edited > 1000 && explained > 1500);
    // The set has lost keystrokes in about one sentence in six, so not all can be seen.
    assert!(seen * 100 >= all * 85 && seen_edited * 100 >= edited * 85);
    assert!(kept * 100 >= intervals * 90);
}

/// The hold of each character, if Backspace alone turns the strokes into the text. Where it does
/// not, the cursor was moved, a key was held, or the recording lost a keystroke.
fn holds_by_plain_editing(strokes: &[(u16, i64, i64)], text: &[u16]) -> Option<Vec<i64>> {
    let mut in_order = strokes.to_vec();
    in_order.sort_by_key(|stroke| stroke.1);
    let mut line = Vec::new();
    let mut last_release = BTreeMap::new();
    for (code, down, up) in in_order {
        if last_release
            .insert(code, up)
            .is_some_and(|earlier| earlier > down)
            && code != 16
        {
            return None;
        }
        match code {
            8 => drop(line.pop()),
            13 | 16 | 20 => {}
            _ if evdev_key(code).role() != Role::Character => return None,
            _ => line.push((code, (up - down).max(0))),
        }
    }
    let (codes, holds): (Vec<_>, Vec<_>) = line.into_iter().unzip();
    (codes == text).then_some(holds)
}

fn read(path: &Path) -> Vec<Sentence> {
    let latin1: String = std::fs::read(path)
        .unwrap()
        .into_iter()
        .map(char::from)
        .collect();
    let mut sentences = BTreeMap::new();
    for line in latin1.lines().skip(1) {
        let [_, id, _, text, _, down, up, _, code] = line.split('\t').collect::<Vec<_>>()[..]
        else {
            continue;
        };
        if let (Ok(code), Ok(down), Ok(up)) = (code.parse(), down.parse(), up.parse()) {
            let sentence = sentences.entry(id).or_insert_with(|| Sentence {
                text: text.to_owned(),
                strokes: Vec::new(),
            });
            sentence.strokes.push((code, down, up));
        }
    }
    sentences.into_values().collect()
}

fn recording(strokes: &[(u16, i64, i64)]) -> Recording {
    let event = |key, action, millis: i64| KeyEvent {
        keyboard: 0,
        key,
        action,
        at: Micros(millis * 1000),
    };
    let mut events = Vec::new();
    for &(code, down, up) in strokes.iter().filter(|stroke| stroke.0 != 13) {
        events.push(event(evdev_key(code), Action::Press, down));
        events.push(event(evdev_key(code), Action::Release, up.max(down)));
    }
    events.sort_by_key(|event| event.at);
    let end = events.last().map_or(0, |event| event.at.0 / 1000) + 100;
    events.push(event(Key::ENTER, Action::Press, end));
    Recording {
        keyboards: vec![Keyboard::default()],
        events,
        ended: Micros(end * 1000),
    }
}

const PUNCTUATION: [(&str, u16, u16); 6] = [
    (" ", 32, 57),
    (";:", 186, 39),
    (",", 188, 51),
    ("-", 189, 12),
    (".", 190, 52),
    ("/?", 191, 53),
];

fn browser_code(character: char) -> Option<u16> {
    match character {
        '\'' | '"' => Some(222),
        '!' => Some(49),
        _ if character.is_ascii_alphanumeric() => Some(character.to_ascii_uppercase() as u16),
        _ => PUNCTUATION
            .iter()
            .find(|p| p.0.contains(character))
            .map(|p| p.1),
    }
}

fn evdev_key(code: u16) -> Key {
    let rows = [
        ("1234567890", 2),
        ("QWERTYUIOP", 16),
        ("ASDFGHJKL", 30),
        ("ZXCVBNM", 44),
    ];
    let in_row = |(row, first): &(&str, u16)| Some(first + row.find(code as u8 as char)? as u16);
    let keypad = [82, 79, 80, 81, 75, 76, 77, 71, 72, 73];
    Key(match code {
        8 => 14,
        16 => 42,
        17 => 29,
        18 => 56,
        20 => 58,
        59 => 39,
        96..=105 => keypad[usize::from(code - 96)],
        110 => 83,
        173 => 12,
        187 | 61 => 13,
        192 => 41,
        219 => 26,
        220 => 43,
        221 => 27,
        222 => 40,
        _ => (rows.iter().find_map(in_row))
            .or(PUNCTUATION.iter().find(|p| p.1 == code).map(|p| p.2))
            .unwrap_or(105),
    })
}
