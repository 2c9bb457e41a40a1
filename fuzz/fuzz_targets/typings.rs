//! The lab's reading of recorded typings in every layout, and what it writes of them.

#![no_main]

use std::collections::HashSet;

use ksd_lab::input::{parse, typing_csv};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(recordings) = parse(text) else { return };
    for recording in &recordings {
        recording.typing();
    }
    // `convert` refuses typings that share a name.
    let names: HashSet<_> = recordings.iter().map(|r| r.name()).collect();
    if names.len() < recordings.len() {
        return;
    }
    let rows = String::from_utf8(typing_csv::rows(&recordings).unwrap()).unwrap();
    let again = parse(&(typing_csv::HEADER.to_owned() + &rows)).unwrap();
    let keystrokes = |all: &[ksd_lab::Recording]| all.iter().flat_map(|r| &r.keystrokes).count();
    assert_eq!(keystrokes(&again), keystrokes(&recordings));
    assert_eq!(again[0].name(), recordings[0].name());
});
