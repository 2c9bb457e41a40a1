//! The published methods: worked examples, what they may train on, and their errors on public data.

#![cfg(feature = "methods")]

mod common;

use std::sync::Mutex;

use anyhow::Result;
use common::{Lab, simulated};
use ksd_lab::detector::{self, Enrolment, LOWEST_SCORE};
use ksd_lab::protocol::{Protocol, scoring};
use ksd_lab::{Dataset, Detector, Model, Recording, input};
use ksd_rhythm::{Key, Keystroke, Micros};

const LEFT_SHIFT: Key = Key(42);
const RIGHT_SHIFT: Key = Key(54);

/// Of Q, W and E, from their holds and the two flights, in milliseconds.
fn typing(holds: [f64; 3], flights: [f64; 2]) -> Recording {
    let downs = [
        0.0,
        holds[0] + flights[0],
        holds[0] + holds[1] + flights[0] + flights[1],
    ];
    let stroke = |at: usize| Keystroke {
        key: Key(16 + at as u16),
        down: Micros::from_millis(downs[at]),
        up: Some(Micros::from_millis(downs[at] + holds[at])),
    };
    Recording::new(["s", "1", "1"], (0..3).map(stroke).collect())
}

/// The usual typing, with its holds so much longer.
fn held(longer: f64) -> Recording {
    typing(
        [100.0, 150.0, 120.0].map(|hold| hold + longer),
        [200.0, 300.0],
    )
}

fn with_key(mut typing: Recording, key: Key) -> Recording {
    let (down, up) = (Micros(-50_000), Some(Micros(400_000)));
    typing.keystrokes.insert(0, Keystroke { key, down, up });
    typing
}

fn model(name: &str, enrolled: &[Recording]) -> Box<dyn Model> {
    let models = detector::named(name)
        .unwrap()
        .enrol(&[enrolled.iter().collect()]);
    models.unwrap().remove(0)
}

/// Holds, down-downs and up-ups deviate by 10 ms, and the flights not at all.
fn three_typings() -> [Recording; 3] {
    [-10.0, 0.0, 10.0].map(held)
}

#[track_caller]
fn assert_near(score: f64, expected: f64) {
    assert!((score - expected).abs() < 1e-6, "{score} for {expected}");
}

#[test]
fn teh_matchers_give_their_worked_scores() {
    let score = |name, probe: &Recording| model(name, &three_typings()).score(probe);
    // Three of the four features are two deviations off, and no direction changes.
    let off = (-2.0_f64).exp();
    let gaussian = (3.0 * off + 1.0) / 4.0;
    assert_near(score("gaussian", &held(20.0)), gaussian);
    assert_near(score("direction", &held(20.0)), 1.0);
    let fused = gaussian.powf(0.75) + (0.75 * off + 0.25).powf(0.75);
    assert_near(score("fusion", &held(20.0)), fused / 2.0);
    // The holds rise twice, where the owner's rise and fall.
    let rising = typing([100.0, 150.0, 160.0], [200.0, 300.0]);
    assert_near(score("direction", &rising), (0.5 + 3.0) / 4.0);
}

#[test]
fn araujo_takes_the_worst_feature_and_refuses_other_keys() {
    let model = model("araujo", &three_typings());
    assert_near(model.score(&held(25.0)), -2.5);
    let mut other_keys = held(0.0);
    other_keys.keystrokes[1].key = Key(30);
    assert_eq!(model.score(&other_keys), LOWEST_SCORE);
}

#[test]
fn araujos_template_follows_what_it_accepts_and_nothing_else() {
    let enrolled =
        |later: f64| Vec::from_iter([[0.0; 10], [later; 10]].concat().into_iter().map(held));
    assert_near(model("araujo", &enrolled(10.0)).score(&held(10.0)), 0.0);
    assert_near(model("araujo", &enrolled(90.0)).score(&held(0.0)), 0.0);
}

#[test]
fn each_group_within_its_limit_earns_a_token() {
    let tokens = |probe| model("tokens", &three_typings()).score(&probe).floor();
    assert_eq!(tokens(held(5.0)), 8.0);
    assert_eq!(tokens(with_key(held(5.0), LEFT_SHIFT)), 7.0);
    // Holds, up-ups and the total are beyond 10 + 2 × 8.7 ms, or three times that.
    assert_eq!(tokens(held(30.0)), 5.0);
}

#[test]
fn moskovitch_sees_durations_order_speed_and_shift() {
    let model = model(
        "moskovitch",
        &three_typings().map(|t| with_key(t, LEFT_SHIFT)),
    );
    let score = |typing, shift| 4.0 * model.score(&with_key(typing, shift));
    let holds = [100.0, 150.0, 120.0];
    assert_near(score(held(0.0), LEFT_SHIFT), 0.0);
    assert_near(score(held(30.0), LEFT_SHIFT), -30.0 / (10.0 + 5.0));
    // Two of six events change places.
    assert_near(
        score(typing(holds, [-20.0, 300.0]), LEFT_SHIFT),
        -(2.0_f64 / 6.0).sqrt(),
    );
    // The faster step becomes the slower.
    assert_near(
        score(typing(holds, [500.0, 300.0]), LEFT_SHIFT),
        -1.0 / 3.0 / 0.05,
    );
    // Two of four classes differ.
    assert_near(score(held(0.0), RIGHT_SHIFT), -(0.5_f64.sqrt()) / 0.25);
}

#[test]
fn jenkins_counts_prediction_errors_in_a_row_towards_five() {
    let model = model("jenkins", &[0.0; 4].map(held));
    let score = |flights| model.score(&typing([100.0, 150.0, 120.0], flights));
    assert_near(score([200.0, 300.0]), 0.0);
    assert_near(score([290.0, 300.0]), -1.0 / 5.0);
    assert_near(score([290.0, 390.0]), -2.0 / 5.0);
}

#[test]
fn the_svm_of_two_typings_has_both_on_its_boundary() {
    let model = model("svm", &[-10.0, 10.0].map(held));
    assert_near(model.score(&held(10.0)), 0.0);
    // Five of seven features vary: by two deviations between the two, and by one from the middle.
    let kernel = |deviations: f64| (-5.0 / 7.0 * deviations * deviations).exp();
    assert_near(
        model.score(&held(0.0)),
        (2.0 * kernel(1.0) / (1.0 + kernel(2.0))).ln(),
    );
}

/// Says that it trains on others, and fails if it is shown a probe of the same round.
#[derive(Default)]
struct Witness(Mutex<usize>);

struct Seen(Vec<Recording>);

impl Detector for Witness {
    fn enrol(&self, enrolments: &[Enrolment]) -> Result<Vec<Box<dyn Model>>> {
        assert!(enrolments.len() > 1);
        let seen: Vec<_> = enrolments.concat().into_iter().cloned().collect();
        *self.0.lock().unwrap() += seen.len();
        Ok(enrolments
            .iter()
            .map(|_| Box::new(Seen(seen.clone())) as _)
            .collect())
    }

    fn trains_on_others(&self) -> bool {
        true
    }
}

impl Model for Seen {
    fn compare(&self, probe: &Recording) -> Option<f64> {
        assert!(!self.0.contains(probe), "{:?} was trained on", probe.name());
        Some(0.0)
    }
}

#[test]
fn no_probe_is_trained_on_under_any_protocol() {
    let mut dataset = Dataset::new(input::parse(&simulated(3, 22, 10)).unwrap());
    // One subject begins a session late, so that their days and the others' do not line up.
    dataset.subjects[2].genuine.drain(..10);
    for protocol in [
        Protocol::Classic,
        Protocol::Daily,
        Protocol::Few,
        Protocol::Halves,
    ] {
        let witness = Witness::default();
        let outcomes = scoring::run(&dataset, &protocol.rounds(&dataset), &witness).unwrap();
        assert_eq!(outcomes.iter().filter(|o| o.scores.has_both()).count(), 3);
        if protocol == Protocol::Classic {
            assert_eq!(*witness.0.lock().unwrap(), 3 * 195);
        }
    }
}

#[test]
fn a_method_that_trains_on_others_is_marked_and_needs_them() {
    let lab = Lab::with(&[
        ("two.csv", &simulated(2, 1, 8)),
        ("one.csv", &simulated(1, 1, 8)),
    ]);
    for (name, is_marked) in [("t-knn", true), ("svm", false)] {
        let evaluate = format!("two.csv --protocol few --detector {name}");
        assert_eq!(lab.evaluate(&evaluate).0["trains_on_others"], is_marked);
        assert_eq!(
            lab.run(&format!("evaluate {evaluate}"))
                .contains("other people"),
            is_marked
        );
        assert_eq!(lab.run(&format!("det {evaluate}")).contains('†'), is_marked);
        let table = lab.run(&format!(
            "score --enroll two.csv --probes one.csv --detector {name}"
        ));
        assert_eq!(table.contains("score,trains_on_others\n"), is_marked);
    }
    for name in detector::names().filter(|name| detector::trains_on_others(name)) {
        let error = lab.error(&format!(
            "score --enroll one.csv --probes one.csv --detector {name}"
        ));
        assert!(error.contains("needs two subjects"), "{name}: {error}");
    }
}

#[test]
fn a_probe_scores_the_same_alone_and_among_others() {
    let dataset = Dataset::new(input::parse(&simulated(3, 1, 12)).unwrap());
    let enrolments = Vec::from_iter(
        dataset
            .subjects
            .iter()
            .map(|s| s.genuine[..6].iter().collect()),
    );
    let short = held(0.0);
    let mut probes = Vec::from_iter(dataset.subjects.iter().flat_map(|s| &s.genuine[6..]));
    probes.insert(3, &short);
    for name in detector::names() {
        let model = detector::named(name)
            .unwrap()
            .enrol(&enrolments)
            .unwrap()
            .remove(0);
        for (probe, together) in probes.iter().zip(model.score_all(&probes)) {
            let gap = (model.score(probe) - together).abs();
            assert!(gap <= 1e-4 * together.abs().max(1.0), "{name}: {gap}");
        }
    }
}

#[test]
fn each_method_has_its_error_on_real_typing() {
    let Some(lab) = Lab::with_public_data() else {
        return;
    };
    let whole = std::fs::read_to_string(lab.path("DATA/nislab-p1.csv")).unwrap();
    let first_people = whole.lines().take_while(|row| !row.starts_with("n021"));
    std::fs::write(
        lab.path("some.csv"),
        Vec::from_iter(first_people).join("\n"),
    )
    .unwrap();
    let json = lab.run("compare some.csv --json --resamples 0");
    let comparison: serde_json::Value = serde_json::from_str(&json).unwrap();
    let entries = comparison["detectors"].as_array().unwrap();
    assert_eq!(entries.len(), detector::names().count());
    for entry in entries {
        let most = match entry["detector"].as_str().unwrap() {
            // Five typings give no covariance, and no norm of updates.
            "mahalanobis" | "nn-mahalanobis" | "jenkins" => 0.45,
            "euclidean" | "manhattan" | "svm" | "tokens" | "direction" => 0.3,
            "scaled-manhattan" | "araujo" | "t-knn" => 0.2,
            _ => 0.13,
        };
        assert!(entry["eer_per_user"].as_f64().unwrap() < most, "{entry}");
    }
}

#[test]
fn odd_typings_get_finite_scores_and_endless_ones_an_error() {
    let enrol = |name, keys: i64, up: Option<i64>| {
        let strokes = (0..keys).map(|at| Keystroke {
            key: Key(16),
            down: Micros(100_000 * at),
            up: up.map(|up| Micros(100_000 * at + up)),
        });
        let [a, b] = ["a", "b"].map(|who| Recording::new([who; 3], strokes.clone().collect()));
        let models = detector::named(name)?.enrol(&[vec![&a, &a], vec![&b]])?;
        anyhow::Ok(models[1].score(&b))
    };
    for name in detector::names() {
        for (keys, up) in [(1, Some(50_000)), (2, None), (9, Some(0))] {
            let score = enrol(name, keys, up).unwrap();
            assert!(
                score.is_finite() && score > LOWEST_SCORE,
                "{name}, {keys} keys: {score}"
            );
        }
    }
    for name in ["mahalanobis", "elm-ga"] {
        let error = enrol(name, 100_000, Some(1)).unwrap_err().to_string();
        assert!(error.contains("more than 256 keys"), "{error}");
    }
}
