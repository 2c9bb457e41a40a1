//! `identify`, on simulated typists and on the public text sets.

mod common;

use std::fs;

use common::{HEADER, Lab, simulated, typing};
use ksd_rhythm::simulated::Typist;
use serde_json::Value;

/// With a recording by `s2` under another name, of typings that are not in the training file.
fn lab() -> Lab {
    let mut typist = Typist::new(2);
    let rows = (0..24).map(|sample| typing(&mut typist, &format!("s1,9,{sample},1")));
    let unknown = HEADER.to_owned() + &rows.skip(18).collect::<String>();
    Lab::with(&[
        ("known.csv", &simulated(3, 3, 6)),
        ("unknown.csv", &unknown),
    ])
}

fn json(lab: &Lab, arguments: &str) -> Value {
    serde_json::from_str(&lab.run(&format!("identify {arguments} --json"))).unwrap()
}

#[test]
fn a_saved_model_names_the_typist_whatever_the_file_calls_them() {
    let lab = lab();
    lab.run("identify train known.csv --model m.json");
    let text = lab.run("identify who unknown.csv --model m.json");
    assert!(
        text.contains("typed by \"s2\"") && text.contains("12 of 12"),
        "{text}"
    );
    let vote = &json(&lab, "who unknown.csv --model m.json")[0]["vote"];
    assert_eq!(vote["tallies"].as_array().unwrap().len(), 3);
    assert!(vote["tallies"][1]["evidence"].as_f64().unwrap() < -10.0);
}

#[test]
fn the_sessions_under_test_are_not_learnt() {
    let lab = lab();
    assert_eq!(json(&lab, "evaluate known.csv")["misnamed_sessions"], 0);
    // A model that had seen the last session would take it for the name that it stands under.
    let mut swapped = simulated(3, 2, 6);
    for (typist, name) in [(1, "s2"), (2, "s1"), (3, "s3")] {
        let mut typist = Typist::new(typist);
        swapped
            .extend((0..40).map(|sample| typing(&mut typist, &format!("{name},last,{sample},1"))));
    }
    fs::write(lab.path("swapped.csv"), swapped).unwrap();
    let outcome = json(&lab, "evaluate swapped.csv");
    assert_eq!(outcome["sessions"], 3);
    assert_eq!(outcome["misnamed_sessions"], 2);
}

#[test]
fn too_little_typing_is_an_error_that_says_so() {
    let short = format!("{HEADER}x,1,1,1,KEY_A,0,90\n");
    let lab = lab();
    fs::write(lab.path("short.csv"), short).unwrap();
    let train = |files| lab.error(&format!("identify train {files} --model m.json"));
    assert!(train("unknown.csv").contains("two people or more"));
    assert!(train("known.csv short.csv").contains("\"x\" has no typing"));
    assert!(
        lab.error("identify evaluate unknown.csv")
            .contains("second session")
    );
    lab.run("identify train known.csv --model m.json");
    assert!(train("known.csv").contains("--force"));
    assert!(
        lab.error("identify who short.csv --model m.json")
            .contains("too short")
    );
}

#[test]
fn a_damaged_model_is_refused() {
    let lab = lab();
    lab.run("identify train known.csv --model m.json");
    let model = fs::read_to_string(lab.path("m.json")).unwrap();
    for damaged in [
        model[..model.len() / 2].to_owned(),
        model.replace("\"s1\",", ""),
        model.replacen("null],[", "null],[200,", 1),
        model.replace("\"edges\":[[", "\"edges\":[[0,"),
    ] {
        fs::write(lab.path("m.json"), damaged).unwrap();
        let message = lab.error("identify who unknown.csv --model m.json");
        assert!(message.contains("cannot read the model"), "{message}");
    }
}

#[cfg(feature = "train")]
#[test]
fn the_lstm_learns_three_typists_and_draws_its_curves() {
    let lab = lab();
    lab.run("identify train known.csv --model m.json --method lstm --epochs 150 --curves c.svg");
    let answer = &json(&lab, "who unknown.csv --model m.json")[0];
    assert_eq!(answer["typist"], "s2");
    assert_eq!(answer["vote"]["rule"], "majority");
    let curves = fs::read_to_string(lab.path("c.svg")).unwrap();
    assert!(curves.contains("Training loss") && curves.contains("named rightly"));
}

#[test]
fn most_real_typists_are_named_among_fifty_or_more() {
    let Some(lab) = Lab::with_public_data() else {
        return;
    };
    for (set, sessions) in [
        ("pace-fixed-text.csv", 60),
        ("pace-free-text.csv", 110),
        ("aalto", 750),
    ] {
        let outcome = json(&lab, &format!("evaluate DATA/{set}"));
        assert_eq!(outcome["sessions"], sessions);
        assert!(
            outcome["misnamed_sessions"].as_u64().unwrap() * 4 <= sessions,
            "{set}: {outcome}"
        );
    }
}
