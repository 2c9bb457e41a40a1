//! Who is tested on what, and the commands around the protocols, on simulated typing.

mod common;

use common::{Lab, simulated, typing};
use ksd_lab::protocol::scoring;
use ksd_lab::{Dataset, Recording, input};
use ksd_rhythm::simulated::Typist;
use serde_json::Value;

fn dataset(text: &str) -> Dataset {
    Dataset::new(input::parse(text).unwrap())
}

fn samples(typings: &[&Recording]) -> Vec<usize> {
    typings.iter().map(|t| t.sample.parse().unwrap()).collect()
}

#[test]
fn daily_keeps_the_end_of_the_first_session_and_the_start_of_the_others() {
    let data = dataset(&simulated(3, 3, 20));
    let rounds = scoring::daily(&data);
    assert_eq!(rounds.len(), 2);
    let trial = &rounds[1][0];
    assert_eq!(samples(&trial.enrolment), Vec::from_iter(10..30));
    assert_eq!(samples(&trial.owner), Vec::from_iter(40..50));
    assert_eq!(samples(&trial.impostors), [40, 41, 40, 41]);
}

#[test]
fn an_accounts_own_impostors_take_the_place_of_other_subjects() {
    let data = dataset(&(simulated(2, 2, 10) + &typing(&mut Typist::new(7), "s1,x,77,0")));
    let rounds = scoring::daily(&data);
    assert_eq!(samples(&rounds[0][0].impostors), [77]);
    assert!(rounds[0][1].impostors.is_empty());
}

#[test]
fn evaluate_prints_fractions_inside_their_intervals() {
    let lab = Lab::with(&[("a.csv", &simulated(6, 5, 10))]);
    for (protocol, names) in [
        (
            "few",
            &["eer_per_user", "eer_one_threshold", "frr_at_far_1"][..],
        ),
        ("login", &["first_try", "fallback", "impostor_in"]),
        ("swap", &["false_alerts", "caught_in_three"]),
    ] {
        let json = lab.run(&format!(
            "evaluate a.csv --protocol {protocol} --detector default --json"
        ));
        let json: Value = serde_json::from_str(&json).unwrap();
        for name in names {
            let interval = &json["intervals"][name];
            let chain = [
                &0.into(),
                &interval[0],
                &json[name],
                &interval[1],
                &1.into(),
            ];
            assert!(
                chain.map(|n| n.as_f64().unwrap()).is_sorted(),
                "{name} in {json}"
            );
        }
    }
}

#[test]
fn the_threshold_decides_who_logs_in() {
    let lab = Lab::with(&[("a.csv", &simulated(4, 5, 12))]);
    let at = |threshold| lab.evaluate(&format!("a.csv --protocol login --threshold {threshold}"));
    at("-1000")
        .assert("impostor_in", 100.0..)
        .assert("first_try", 100.0..);
    at("1000")
        .assert("impostor_in", ..=0.0)
        .assert("fallback", 100.0..);
    at("balanced")
        .assert("impostor_in", ..20.0)
        .assert("first_try", 95.0..);
}

#[test]
fn a_login_that_runs_out_of_typings_is_dropped() {
    let owner = simulated(1, 4, 4);
    let lab = Lab::with(&[("a.csv", &owner)]);
    let figures = lab.evaluate("a.csv --protocol login --threshold 1000");
    assert_eq!(figures.0["fallback"], Value::Null);
}

#[test]
fn what_cannot_be_measured_is_an_error() {
    let lab = Lab::with(&[("a.csv", &simulated(3, 1, 10)), ("w", "junk")]);
    for (arguments, cause) in [
        ("--protocol classic", "enough typings"),
        ("--protocol login", "enough typings"),
        (
            "--protocol login --detector manhattan",
            "--detector default",
        ),
        (
            "--protocol login --threshold nan",
            "balanced, strict or a number",
        ),
        ("--protocol few --weights w", "w does not hold weights"),
        (
            "--protocol few --left-out nowhere",
            "nowhere/without-fold-0.weights",
        ),
    ] {
        let message = lab.error(&format!("evaluate a.csv {arguments}"));
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn det_draws_each_detector_and_keeps_a_title_as_text() {
    let lab = Lab::with(&[("a.csv", &simulated(4, 1, 10))]);
    let svg = lab.run("det a.csv --protocol few --against euclidean --title <b>");
    for part in ["default, EER", "euclidean, EER", "&lt;b&gt;"] {
        assert!(svg.contains(part), "{svg}");
    }
}

#[test]
fn joining_a_file_makes_the_password_longer() {
    let lab = Lab::with(&[("a.csv", &simulated(3, 2, 10))]);
    assert!(
        lab.run("breakdown a.csv --by length")
            .contains("8 to 9 keys")
    );
    assert!(
        lab.run("breakdown a.csv --join a.csv --by length")
            .contains("13 to 19 keys")
    );
    let speed = lab.run("speed a.csv --join a.csv --history 10 --json");
    assert!(speed.contains("\"positions\":18"), "{speed}");
}
