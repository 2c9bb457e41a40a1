//! `record`, with simulated key events in place of evdev.

mod common;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use common::Lab;
use ksd_lab::input::{self, keys};
use ksd_lab::recorder::{Label, Line, Notebook, Task, record};
use ksd_rhythm::recording::{Action, KeyEvent};
use ksd_rhythm::{Key, Keyboard, Micros, Recording};

/// `pressed` has `<` for Backspace and `^` for a Shift that is held over the next key.
fn line(text: &str, pressed: &str) -> Line {
    let (mut events, mut ended) = (Vec::new(), Micros(0));
    for (character, index) in pressed.chars().zip(0..) {
        let (key, hold) = match character {
            '<' => (Key::BACKSPACE, 80),
            '\n' => (Key::ENTER, 80),
            ' ' => (Key::SPACE, 80),
            '^' => (Key(42), 300),
            letter => (keys::from_pace_name(&letter.to_string()).unwrap(), 80),
        };
        let at = |millis: i64| Micros((9000 + 200 * index + millis) * 1000);
        let event = |action, at| KeyEvent {
            keyboard: 0,
            key,
            action,
            at,
        };
        events.extend([
            event(Action::Press, at(0)),
            event(Action::Release, at(hold)),
        ]);
        ended = at(250);
    }
    events.sort_by_key(|event| event.at);
    let keyboards = vec![Keyboard::default()];
    Line {
        text: text.to_owned(),
        heard: Recording {
            keyboards,
            events,
            ended,
        },
    }
}

fn open(path: &Path) -> anyhow::Result<Notebook> {
    let label = Label {
        subject: "s1".into(),
        session: None,
        genuine: true,
    };
    Notebook::open(path, label)
}

/// What it prints.
fn sit(path: &Path, task: Task, lines: Vec<Line>) -> anyhow::Result<String> {
    let (mut lines, mut out) = (lines.into_iter(), Vec::new());
    record(
        &task,
        || Ok(lines.next().unwrap()),
        &mut open(path)?,
        &mut out,
    )?;
    Ok(String::from_utf8(out)?)
}

fn keys_of(line: &Line) -> Option<Vec<Key>> {
    Some(line.keystrokes()?.iter().map(|stroke| stroke.key).collect())
}

#[test]
fn a_phrase_is_taken_until_it_was_typed_rightly_so_many_times() {
    let lab = Lab::with(&[]);
    let (path, right) = (lab.path("a.csv"), || line("hi", "hi\n"));
    let lines = vec![right(), line("ho", "ho\n"), line("hi", "\n"), right()];
    let said = sit(&path, Task::Phrase("hi".into(), 2), lines).unwrap();
    for part in [
        "Listening to",
        "[listening 2/2] ",
        "not the phrase",
        "do not account",
        "Stopped listening",
    ] {
        assert!(said.contains(part), "{said}");
    }
    let rows = "s1,1,N,1,KEY_H,0,80\ns1,1,N,1,KEY_I,200,280\ns1,1,N,1,KEY_ENTER,400,480\n";
    let rows = [",1,1,", ",2,1,"].map(|sample| rows.replace(",N,1,", sample));
    assert_eq!(
        fs::read_to_string(&path).unwrap(),
        common::HEADER.to_owned() + &rows.concat()
    );
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0);
}

#[test]
fn a_second_sitting_is_added_as_a_session_of_its_own() {
    let lab = Lab::with(&[("a.csv", &format!("{}s1,1,1,1,KEY_A,0,9", common::HEADER))]);
    let lines = vec![line("one", "one\n"), line("two", "two\n"), line("", "\n")];
    sit(&lab.path("a.csv"), Task::FreeText, lines).unwrap();
    let typings = input::recordings(&lab.path("a.csv")).unwrap();
    let names: Vec<_> = typings.iter().map(|typing| typing.name()).collect();
    assert_eq!(
        names,
        [["s1", "1", "1"], ["s1", "2", "1"], ["s1", "2", "2"]]
    );
}

#[test]
fn a_line_keeps_its_shift_and_its_corrections_and_no_keys_from_around_it() {
    let own = keys_of(&line("Hi there", "^hi thr<ere\n")).unwrap();
    assert_eq!(own.len(), 12);
    for pressed in [
        "elsewhere^hi thr<ere\n",
        "before\n^hi thr<ere\nn",
        "^hi thr<ere\n\n",
    ] {
        assert_eq!(keys_of(&line("Hi there", pressed)).as_ref(), Some(&own));
    }
    assert_eq!(keys_of(&line("Hi there", "other keys\n")), None);
}

#[test]
fn a_long_line_is_kept_from_its_first_key() {
    let text = "the quick brown fox jumps over the lazy dog ".repeat(10);
    let pressed = text.replace("fox", "fpx<<ox") + "\n";
    assert_eq!(
        keys_of(&line(&text, &pressed)).unwrap().len(),
        pressed.len()
    );
}

#[test]
fn it_gives_up_where_the_terminal_is_not_at_the_keyboard() {
    let lab = Lab::with(&[]);
    let lines = (0..5).map(|_| line("remote", "")).collect();
    let error = sit(&lab.path("a.csv"), Task::FreeText, lines).unwrap_err();
    assert!(error.to_string().contains("5 lines in a row"));
}

#[test]
fn another_kind_of_file_or_one_in_use_is_left_alone() {
    let lab = Lab::with(&[("notes", "precious")]);
    let refusal = |name| format!("{:#}", open(&lab.path(name)).err().unwrap());
    assert!(refusal("notes").contains("not a typing CSV"));
    assert_eq!(fs::read_to_string(lab.path("notes")).unwrap(), "precious");
    let _first = open(&lab.path("a.csv")).unwrap();
    assert!(refusal("a.csv").contains("another recording"));
}

#[test]
fn without_a_keyboard_it_names_the_cause_and_writes_nothing() {
    if Path::new("/dev/input").exists() {
        return eprintln!("skipped: this machine has /dev/input");
    }
    let lab = Lab::with(&[]);
    let message = lab.error("record a.csv --subject s1");
    assert!(message.contains("/dev/input") && message.contains("ksd-lab serve"));
    assert!(!lab.path("a.csv").exists());
}
