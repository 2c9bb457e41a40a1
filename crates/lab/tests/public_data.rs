//! The figures of docs/accuracy.md, held on the public sets. Each is skipped where those are absent.

mod common;

use common::Lab;
use ksd_rhythm::evidence::{Preset, impostors_in};

const CMU: &str = "DATA/DSL-StrongPasswordData.csv";
const GREYC: &str = "DATA/greyc-web.csv --left-out left-out";

fn with_public_data(test: impl FnOnce(Lab)) {
    if let Some(lab) = Lab::with_public_data() {
        test(lab);
    }
}

#[test]
fn the_baselines_give_killourhy_and_maxions_table() {
    with_public_data(|lab| {
        for (detector, published) in [
            ("scaled-manhattan", 9.62),
            ("nn-mahalanobis", 9.96),
            ("outlier-count", 10.22),
            #[cfg(feature = "methods")]
            ("svm", 10.2),
            ("mahalanobis", 11.01),
            ("manhattan", 15.29),
            ("euclidean", 17.06),
        ] {
            lab.evaluate(&format!("{CMU} --protocol classic --detector {detector}"))
                .assert("eer_per_user", published - 0.05..published + 0.05);
        }
    });
}

#[test]
fn the_verifier_more_than_halves_the_best_baselines_error_on_cmu() {
    with_public_data(|lab| {
        lab.evaluate(&format!("{CMU} --protocol classic"))
            .assert("eer_per_user", ..3.7);
        lab.evaluate(&format!("{CMU} --protocol daily"))
            .assert("eer_one_threshold", ..7.2);
        lab.evaluate(&format!(
            "{CMU} --protocol daily --detector scaled-manhattan"
        ))
        .assert("eer_one_threshold", 16.65..16.75);
    });
}

#[test]
fn so_it_does_on_left_out_accounts_with_passwords_of_their_own() {
    with_public_data(|lab| {
        let [ours, baseline] = ["default", "scaled-manhattan"].map(|detector| {
            lab.evaluate(&format!("{GREYC} --protocol daily --detector {detector}"))
                .percent("eer_one_threshold")
        });
        assert!(ours < baseline / 2.2, "{ours} against {baseline}");
    });
}

#[test]
fn balanced_lets_owners_in_and_keeps_impostors_out() {
    with_public_data(|lab| {
        lab.evaluate(&format!("{CMU} --protocol login"))
            .assert("impostor_in", ..6.0)
            .assert("first_try", 94.0..)
            .assert("fallback", ..0.5);
        lab.evaluate(&format!("{GREYC} --protocol login"))
            .assert("impostor_in", ..5.0)
            .assert("first_try", 92.0..)
            .assert("fallback", ..1.0);
    });
}

#[test]
fn the_table_of_thresholds_is_that_of_these_weights() {
    with_public_data(|lab| {
        let table = lab.run("calibrate DATA --left-out left-out --thresholds balanced");
        let cell = table
            .lines()
            .nth(1)
            .unwrap()
            .split_whitespace()
            .nth(1)
            .unwrap();
        let measured: f32 = cell.trim_end_matches('%').parse().unwrap();
        let promised = 100.0 * impostors_in(Preset::Balanced.threshold());
        assert!(
            (measured - promised).abs() < 0.3 && measured <= 5.0,
            "{table}"
        );
    });
}

#[test]
fn another_typist_is_reported_with_few_false_alerts() {
    with_public_data(|lab| {
        lab.evaluate(&format!("{GREYC} --protocol swap"))
            .assert("false_alerts", ..0.2)
            .assert("caught_in_three", 90.0..);
        lab.evaluate(&format!("{CMU} --protocol swap"))
            .assert("false_alerts", ..0.2)
            .assert("caught_in_three", 89.0..);
    });
}

#[test]
fn getting_in_once_does_not_take_a_profile_over_and_a_walk_is_noticed() {
    with_public_data(|lab| {
        let once = lab.evaluate(&format!("{GREYC} --protocol takeover"));
        once.assert(
            "impostor_in_again",
            ..once.percent("impostor_in_again_control") + 5.0,
        )
        .assert(
            "owner_first_try",
            once.percent("owner_first_try_control") - 3.0..,
        );
        let walk = lab.evaluate(&format!("{GREYC} --protocol walk"));
        walk.assert(
            "impostor_in_without_alert",
            ..walk.percent("impostor_in") / 3.0,
        );
    });
}

#[test]
fn owners_are_hardly_ever_taken_for_replays() {
    with_public_data(|lab| {
        lab.evaluate("DATA/bksd-phrase-english.csv --protocol replay")
            .assert("owner_taken_for_replay", ..0.02)
            .assert("owner_at_16_ms_with_six_characters", ..0.05)
            .assert("uinput_replay_caught", 99.9..)
            .assert("usb_replay_caught", 98.0..);
    });
}

#[cfg(feature = "train")]
#[test]
fn training_repeats_itself_from_a_seed_and_learns() {
    with_public_data(|lab| {
        let [first, again, other] = [1, 1, 2].map(|seed| {
            lab.run(&format!(
                "train DATA --out w --networks 1 --steps 3 --seed {seed}"
            ));
            std::fs::read(lab.path("w")).unwrap()
        });
        assert!(first == again && first != other);
        lab.run("train DATA --out w --networks 1 --steps 100");
        lab.evaluate(&format!("{CMU} --protocol daily --weights w"))
            .assert("eer_one_threshold", ..12.0);
    });
}

#[test]
fn no_made_up_rhythm_passes_at_many_accounts() {
    with_public_data(|lab| {
        let report = lab.run("forge DATA/greyc-web.csv --steps 400");
        let share = report
            .split_whitespace()
            .find_map(|word| word.strip_suffix('%'));
        assert!(share.unwrap().parse::<f32>().unwrap() < 10.0, "{report}");
    });
}
