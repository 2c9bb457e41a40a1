//! Files and command lines that would give a wrong figure, or lose a file, if taken at their word.

#![cfg(feature = "methods")]

mod common;

use common::{HEADER, Lab, simulated};

/// Two simulated people, each of whose lines has another key in it.
fn short_free_text(lines: usize) -> String {
    let other_key = |row: &str| {
        let sample: usize = row.split(',').nth(2).unwrap().parse().unwrap();
        row.replace("KEY_Q", &format!("KEY_{sample}")) + "\n"
    };
    let rows: String = simulated(2, 1, lines)
        .lines()
        .skip(1)
        .map(other_key)
        .collect();
    format!("{HEADER}{rows}")
}

#[test]
fn a_few_short_lines_are_free_text_in_every_command() {
    let lab = Lab::with(&[("a.csv", &short_free_text(4))]);
    let table = lab.run("compare a.csv");
    assert!(
        table.contains("m-knn †") && !table.contains("do not match"),
        "{table}"
    );
    assert!(
        table.contains("Skipped default, scaled-manhattan"),
        "{table}"
    );
    for command in ["evaluate a.csv --protocol halves", "reproduce elm a.csv"] {
        assert!(lab.error(command).contains("this file holds free text"));
    }
}

#[test]
fn compare_says_who_typed_another_phrase_or_has_no_impostors() {
    let rows = simulated(2, 1, 10);
    let (first, second) = rows.split_at(rows.find("s2,").unwrap());
    let attempt = common::typing(&mut ksd_rhythm::simulated::Typist::new(9), "s1,0,x,0");
    let lab = Lab::with(&[
        ("same.csv", &rows),
        (
            "other.csv",
            &(first.to_owned() + &second.replace("KEY_Q", "KEY_Z")),
        ),
        ("partly.csv", &(rows.clone() + &attempt)),
    ]);
    let notes = |file| {
        let table = lab.run(&format!("compare {file} --detectors manhattan"));
        ["another phrase than the rest: 1", "without impostors: 1"].map(|note| table.contains(note))
    };
    assert_eq!(
        ["same.csv", "other.csv", "partly.csv"].map(notes),
        [[false, false], [true, false], [false, true]]
    );
}

#[test]
fn join_gives_nobody_another_persons_typing() {
    let set = |names: [&str; 2]| {
        let text = simulated(2, 1, 1)
            .replace("s1,", names[0])
            .replace("s2,", names[1]);
        ksd_lab::Dataset::new(ksd_lab::input::parse(&text).unwrap())
    };
    let joined = |first, second| {
        let subjects = set(first).joined(set(second)).subjects;
        Vec::from_iter(subjects.into_iter().map(|subject| subject.name))
    };
    assert_eq!(joined(["a,", "b,"], ["b,", "c,"]), ["b"]);
    assert_eq!(joined(["S1a,", "S2a,"], ["S2e,", "S3e,"]), ["S2a"]);
    assert!(joined(["S1a,", "S2a,"], ["S2e,", "S2f,"]).is_empty());
}

#[test]
fn times_in_seconds_or_with_a_separator_for_thousands_are_refused() {
    for row in ["s\t1\t0.5\t0.595", "s\t1\t10,086\t10,181"] {
        let lab = Lab::with(&[(
            "a.tsv",
            &format!("subject\tsample\tdown_ms\tup_ms\n{row}\n"),
        )]);
        assert!(lab.error("convert a.tsv").contains("thousands"), "{row}");
    }
    let lab = Lab::with(&[("a.json", "[[1,65,0],[0,65,0.095]]")]);
    assert!(lab.error("convert a.json").contains("wrong unit"));
}

#[test]
fn no_output_replaces_an_input_and_no_two_files_merge_into_one_typist() {
    let rows = simulated(2, 1, 10);
    let lab = Lab::with(&[("a.csv", &rows), ("b.csv", &rows)]);
    for command in [
        "compare a.csv --html ./a.csv --force",
        "convert a.csv --out a.csv --force",
        "identify train a.csv --model a.csv --force",
    ] {
        assert!(lab.error(command).contains("is named twice"), "{command}");
    }
    assert_eq!(std::fs::read_to_string(lab.path("a.csv")).unwrap(), rows);
    assert!(
        lab.error("identify train a.csv b.csv --model m")
            .contains("would become one")
    );
}
