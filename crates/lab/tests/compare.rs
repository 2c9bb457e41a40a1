//! `ksd-lab compare` and `ksd-lab reproduce`.

#![cfg(feature = "methods")]

mod common;

use common::{Lab, simulated, typing};
use ksd_lab::detector;
use ksd_rhythm::simulated::Typist;
use serde_json::Value;

fn json(lab: &Lab, arguments: &str) -> Value {
    serde_json::from_str(&lab.run(&format!("{arguments} --json"))).unwrap()
}

fn column<'a>(rows: &'a Value, name: &str) -> Vec<&'a Value> {
    rows.as_array()
        .unwrap()
        .iter()
        .map(|row| &row[name])
        .collect()
}

fn numbers(rows: &Value, name: &str) -> Vec<f64> {
    column(rows, name)
        .iter()
        .map(|v| v.as_f64().unwrap())
        .collect()
}

#[test]
fn two_people_with_ten_typings_each_are_enough_for_every_detector() {
    let lab = Lab::with(&[("a.csv", &simulated(2, 1, 10))]);
    let comparison = json(&lab, "compare a.csv");
    assert_eq!(comparison["protocol"], "halves");
    let errors = numbers(&comparison["detectors"], "eer_one_threshold");
    assert_eq!(errors.len(), detector::names().count());
    assert!(
        errors.is_sorted() && errors[errors.len() / 2] == 0.0,
        "{errors:?}"
    );
}

#[test]
fn one_person_and_an_impostor_are_enough_for_those_that_need_nobody_else() {
    let mut friend = Typist::new(9);
    let tries = (0..4).map(|n| typing(&mut friend, &format!("s1,0,x{n},0")));
    let lab = Lab::with(&[("a.csv", &(simulated(1, 1, 10) + &String::from_iter(tries)))]);
    let table = lab.run("compare a.csv");
    assert!(
        table.contains("Owners' typings: 5. Impostors' typings: 4."),
        "{table}"
    );
    assert!(table.contains("ht-knn: this method trains on other people's typing"));
    assert!(table.contains(" gaussian         0.00%"), "{table}");
}

#[test]
fn the_protocol_is_the_most_telling_that_fits_and_gives_the_figures_of_evaluate() {
    for (sessions, protocol) in [(21, "classic"), (2, "daily"), (1, "halves")] {
        let lab = Lab::with(&[("a.csv", &simulated(12, sessions, 10))]);
        let comparison = json(&lab, "compare a.csv --detectors direction");
        assert_eq!(comparison["protocol"], protocol);
        let alone = lab.evaluate(&format!("a.csv --protocol {protocol} --detector direction"));
        let entry = &comparison["detectors"][0];
        assert_eq!(entry["eer_one_threshold"], alone.0["eer_one_threshold"]);
        assert_eq!(entry["eer_by_subject"].as_object().unwrap().len(), 12);
    }
}

#[test]
fn what_cannot_be_compared_is_an_error_that_says_why() {
    let lab = Lab::with(&[
        ("one.csv", &simulated(1, 1, 10)),
        ("two.csv", &simulated(2, 1, 4)),
    ]);
    for (arguments, cause) in [
        ("compare one.csv", "a second subject"),
        (
            "compare two.csv --protocol classic",
            "too little data for the classic",
        ),
        (
            "compare two.csv --protocol login",
            "the module's own decision",
        ),
        ("compare two.csv --weights none", "cannot read none"),
        (
            "compare two.csv --detectors svm --html no/r.html",
            "cannot write no/r.html",
        ),
        ("compare two.csv --html one.csv", "add --force"),
        ("reproduce pace two.csv", "needs four subjects"),
    ] {
        let error = lab.error(arguments);
        assert!(error.contains(cause), "{arguments}: {error}");
    }
}

#[test]
fn people_with_different_passwords_get_a_warning() {
    let is_kept = |row: &&str| !(row.starts_with("s2") && row.contains("KEY_Q"));
    let file = Vec::from_iter(simulated(2, 1, 6).lines().filter(is_kept)).join("\n");
    let table = Lab::with(&[("a.csv", &file)]).run("compare a.csv --detectors svm,m-knn,elm-ga");
    assert!(
        table.contains("100% of the impostors' typings do not match"),
        "{table}"
    );
    assert!(!table.contains("Skipped"), "{table}");
}

#[test]
fn the_report_stands_alone_and_keeps_names_as_text() {
    let file = simulated(3, 1, 10).replace("s1,", "<script>alert(1)</script>,");
    let lab = Lab::with(&[("<b>.csv", &file)]);
    lab.run("compare <b>.csv --detectors default,m-knn --html report.html");
    let page = std::fs::read_to_string(lab.path("report.html")).unwrap();
    assert!(page.contains("<th>&lt;script&gt;alert(1)&lt;/script&gt;</th><td"));
    for absent in ["<script", "<b>", "src=", "url(", "href=\"http", "NaN"] {
        assert!(!page.contains(absent), "{absent}");
    }
    // Two for all, and three for each detector.
    assert_eq!(page.matches("<svg").count(), 2 + 2 * 3);
    assert!(page.contains("m-knn †</a>") && page.contains("default</a>"));
}

#[test]
fn free_text_is_left_to_the_methods_that_read_it() {
    let Some(lab) = Lab::with_public_data() else {
        return;
    };
    let comparison = json(
        &lab,
        "compare DATA/pace-fixed-text.csv --detectors default,svm,ht-knn",
    );
    assert_eq!(
        column(&comparison["skipped"], "detector"),
        ["default", "svm"]
    );
    assert!(
        comparison["skipped"][0]["reason"]
            .as_str()
            .unwrap()
            .contains("free text")
    );
    assert!(numbers(&comparison["detectors"], "eer_per_user")[0] < 0.08);
}

#[test]
fn on_paces_essays_strong_training_beats_weak() {
    let Some(lab) = Lab::with_public_data() else {
        return;
    };
    let results = &json(&lab, "reproduce pace DATA/pace-free-text.csv --plots plots")["results"];
    assert_eq!(column(results, "training"), ["weak", "strong"]);
    let [weak, strong] = [0, 1].map(|at| numbers(&results[at]["procedures"], "eer"));
    assert!(
        weak.iter().zip(&strong).all(|(w, s)| s < w && *w < 0.16),
        "{results}"
    );
    assert_eq!(
        column(&results[1]["by_k"], "k"),
        [1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21]
    );
    let plot = std::fs::read_to_string(lab.path("plots/strong.svg")).unwrap();
    assert_eq!(plot.matches("knn †, EER").count(), 4);
}

#[test]
fn both_wrappers_keep_some_of_the_features() {
    let lab = Lab::with(&[("a.csv", &simulated(4, 1, 10))]);
    let results = &json(&lab, "reproduce elm a.csv")["results"];
    // Nine holds, and eight each of three latencies and the force.
    assert_eq!(numbers(results, "features"), [41.0, 41.0]);
    assert!(
        numbers(results, "features_chosen")
            .iter()
            .all(|n| (5.0..30.0).contains(n))
    );
}

#[cfg(feature = "train")]
#[test]
fn a_higher_alpha_or_training_error_rejects_more_owners() {
    let lab = Lab::with(&[
        ("a.csv", &simulated(7, 1, 14)),
        ("six.csv", &simulated(6, 1, 14)),
    ]);
    let rates = numbers(&json(&lab, "reproduce backprop a.csv")["results"], "frr");
    let (by_error, by_alpha) = rates[6..].split_at(5);
    assert!(by_error[0] > 0.5 && by_error[4] < 0.1, "{by_error:?}");
    assert!(by_alpha.is_sorted() && by_alpha[0] < 0.05, "{by_alpha:?}");
    assert!(
        lab.error("reproduce backprop six.csv")
            .contains("needs 7 subjects")
    );
}
