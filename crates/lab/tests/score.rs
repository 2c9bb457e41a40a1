//! `ksd-lab score`, on simulated typing.

mod common;

use common::{HEADER, Lab, simulated, typing};
use ksd_lab::detector::{self, LOWEST_SCORE};
use ksd_rhythm::simulated::Typist;

const SCORE: &str = "score --enroll a.csv --probes b.csv --detector";

fn scores(detector: &str, enrolled: &str, probes: &str) -> Vec<f64> {
    let lab = Lab::with(&[("a.csv", enrolled), ("b.csv", &format!("{HEADER}{probes}"))]);
    let table = lab.run(&format!("{SCORE} {detector}"));
    assert!(table.starts_with("subject,session,sample,genuine,score"));
    let score = |row: &str| row.split(',').nth(4).unwrap().parse().unwrap();
    table.lines().skip(1).map(score).collect()
}

/// A typing at the account `s1` that was not enrolled.
fn probe(typist: u64) -> String {
    let mut hand = Typist::new(typist);
    (0..100).for_each(|_| _ = hand.typing(8));
    typing(&mut hand, &format!("s1,9,{typist},1"))
}

#[test]
fn every_detector_puts_the_owner_first_and_what_it_cannot_align_last() {
    let probes = probe(1) + &probe(2) + "s1,9,short,1,KEY_Q,0,90\n";
    for name in detector::names() {
        let scores = scores(name, &simulated(2, 4, 10), &probes);
        assert!(
            scores[0] > scores[1] && scores[1] > scores[2],
            "{name}: {scores:?}"
        );
        assert_eq!(scores[2], LOWEST_SCORE);
    }
}

#[test]
fn a_score_depends_on_no_other_probe_subject_or_impostor() {
    let alone = scores("default", &simulated(1, 2, 10), &probe(1));
    let crowd = simulated(3, 2, 10) + &typing(&mut Typist::new(5), "s1,0,x,0");
    assert_eq!(
        scores("default", &crowd, &(probe(2) + &probe(1)))[1],
        alone[0]
    );
}

#[test]
fn the_default_sees_neither_modifiers_nor_enters_release() {
    let plain = probe(1);
    let (without_release, _) = plain.rsplit_once(',').unwrap();
    let altered = format!("s1,9,1,1,KEY_LEFTSHIFT,-80,30\n{without_release},9999\n");
    let enrolled = simulated(1, 2, 10);
    assert_eq!(
        scores("default", &enrolled, &altered),
        scores("default", &enrolled, &plain)
    );
    assert!(scores("manhattan", &enrolled, &altered) < scores("manhattan", &enrolled, &plain));
}

#[test]
fn a_corrected_typo_is_scored_on_what_is_left() {
    let corrected = "s1,9,1,1,KEY_Z,-900,-800\ns1,9,1,1,KEY_BACKSPACE,-500,-400\n".to_owned();
    let enrolled = simulated(1, 2, 10);
    assert_eq!(
        scores("default", &enrolled, &(corrected + &probe(1))),
        scores("default", &enrolled, &probe(1))
    );
}

#[test]
fn one_enrolled_typing_is_enough_for_a_finite_score() {
    for name in detector::names().filter(|name| !detector::trains_on_others(name)) {
        let score = scores(name, &simulated(1, 1, 1), &probe(1))[0];
        assert!(score.is_finite() && score > LOWEST_SCORE, "{name}: {score}");
    }
}

#[test]
fn an_unknown_subject_detector_or_file_is_an_error() {
    let lab = Lab::with(&[
        ("a.csv", &simulated(1, 1, 5)),
        ("b.csv", &simulated(2, 1, 1)),
    ]);
    assert!(
        lab.error(&format!("{SCORE} default"))
            .contains("unknown subject \"s2\"")
    );
    assert!(
        lab.error(&format!("{SCORE} oracle"))
            .contains("scaled-manhattan")
    );
    assert!(
        lab.error("score --enroll c.csv --probes b.csv")
            .contains("cannot read c.csv")
    );
}

#[test]
fn a_name_stays_text_in_the_output() {
    let file = simulated(1, 1, 2).replace("s1,", "\"=SUM(1,2)\",");
    let table = Lab::with(&[("a.csv", &file), ("b.csv", &file)]).run(&format!("{SCORE} default"));
    assert!(table.contains("\n\"'=SUM(1,2)\",0,0,1,"), "{table}");
}
