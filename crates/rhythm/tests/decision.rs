//! The decision table, row by row, with simulated typists.

mod common;

use common::User;
use ksd_rhythm::alert::Cause;
use ksd_rhythm::drift::is_drifting;
use ksd_rhythm::strikes::TRIES;
use ksd_rhythm::{Attempt, Decision, Finding, Next, Stage, UnixTime};

fn verdict(decision: Decision) -> (Next, Finding) {
    (decision.next, decision.finding)
}

#[test]
fn while_learning_everything_passes_and_is_learnt() {
    let mut user = User::new();
    assert_eq!(
        verdict(user.owner_logs_in()),
        (Next::Pass, Finding::FirstTyping)
    );
    (0..9).for_each(|_| assert_eq!(user.owner_logs_in().next, Next::Pass));
    assert_eq!(
        verdict(user.impostor_logs_in()),
        (Next::Pass, Finding::Mismatch)
    );
    assert_eq!(
        verdict(user.once(Attempt::Unseen)),
        (Next::Pass, Finding::Unseen)
    );
    assert_eq!(user.typings_learnt(), 11);
    assert_eq!(user.standing.stage(user.now), Stage::Learning);
}

#[test]
fn maturity_leads_to_monitor_and_never_to_enforce() {
    let user = User::monitored();
    assert_eq!(user.standing.stage(user.now), Stage::Monitor);
    assert_eq!(user.standing.alerts.all(), []);
}

#[test]
fn under_monitor_an_impostor_passes_unlearnt_and_is_reported_within_three_logins() {
    let mut user = User::monitored();
    for _ in 0..3 {
        assert_eq!(
            verdict(user.impostor_logs_in()),
            (Next::Pass, Finding::Mismatch)
        );
    }
    assert_eq!(user.typings_learnt(), 40);
    assert!(user.was_alerted(Cause::AnotherTypist));
}

#[test]
fn a_near_miss_is_learnt_under_monitor_but_not_under_enforce() {
    for (mut user, learnt) in [(User::monitored(), 41), (User::enforced(), 40)] {
        user.standing.threshold = Some(100.0);
        assert_eq!(user.owner_logs_in().finding, Finding::Mismatch);
        assert_eq!(user.typings_learnt(), learnt);
    }
}

#[test]
fn under_monitor_one_bad_typing_raises_no_alert() {
    let mut user = User::monitored();
    user.impostor_logs_in();
    user.ordinary_day();
    assert!(!user.was_alerted(Cause::AnotherTypist));
    assert_eq!(user.profile.candidates(), 0);
}

#[test]
fn misses_that_go_on_build_a_candidate_that_can_be_adopted() {
    let mut user = User::monitored();
    for _ in 0..15 {
        user.impostor_logs_in();
    }
    let threshold = user.account().threshold();
    user.profile = user.profile.adopt_candidates(threshold);
    assert!(!user.profile.maturity.is_reached());
    assert_eq!(user.impostor_logs_in().finding, Finding::Match);
    assert_eq!(user.owner_logs_in().finding, Finding::Mismatch);
}

#[test]
fn while_paused_nothing_is_asked_learnt_or_alerted() {
    let mut user = User::enforced();
    user.standing.pause = Some((user.now, user.now.plus(UnixTime::DAY)));
    (0..10).for_each(|_| assert_eq!(user.impostor_logs_in().next, Next::Pass));
    user.owner_logs_in();
    assert_eq!(user.typings_learnt(), 40);
    assert_eq!(user.standing.alerts.all(), []);
    user.now = user.now.plus(UnixTime::DAY);
    assert_eq!(user.impostor_logs_in().next, Next::Retype);
}

#[test]
fn under_enforce_the_owner_passes_and_is_learnt() {
    let mut user = User::enforced();
    assert_eq!(verdict(user.owner_logs_in()), (Next::Pass, Finding::Match));
    assert_eq!(
        (user.typings_learnt(), user.standing.strikes.count()),
        (41, 0)
    );
}

#[test]
fn five_misses_lead_to_a_code_even_when_each_starts_over() {
    let mut user = User::enforced();
    let asked: Vec<_> = (0..TRIES).map(|_| user.impostor_logs_in().next).collect();
    assert_eq!(asked[..4], [Next::Retype; 4]);
    assert_eq!(asked[4], Next::Code);
    assert!(user.was_alerted(Cause::StrikesExhausted));
    assert_eq!(
        verdict(user.owner_logs_in()),
        (Next::Code, Finding::Exhausted)
    );
    assert_eq!(user.typings_learnt(), 40);
}

#[test]
fn the_strike_is_stored_before_the_score_is_known() {
    let mut user = User::enforced();
    let (attempt, scores) = (Attempt::Typed(user.by_owner()), user.standing.scores.len());
    let mut stored = None;
    let result = user
        .sitting()
        .decide_durably(&mut user.account(), attempt, |standing| {
            stored = Some((standing.strikes.count(), standing.scores.len()));
            Err("the disk is full")
        });
    assert_eq!(stored, Some((1, scores)));
    assert_eq!(result, Err("the disk is full"));
    assert_eq!(user.standing.scores.len(), scores);
}

#[test]
fn a_clear_match_passes_after_strikes_but_forgives_only_its_own_sitting() {
    let mut user = User::enforced();
    for _ in 0..3 {
        user.impostor_logs_in();
    }
    let mut sitting = user.sitting();
    sitting.decide(&mut user.account(), Attempt::Mistyped);
    assert_eq!(user.standing.strikes.count(), 4);
    assert_eq!(user.owner_tries(&mut sitting).next, Next::Pass);
    assert_eq!(user.standing.strikes.count(), 3);
    assert_eq!(user.typings_learnt(), 41);
}

#[test]
fn other_strikes_wear_off_one_a_day_and_only_by_the_owner_passing() {
    let mut user = User::enforced();
    for _ in 0..3 {
        user.impostor_logs_in();
    }
    user.now = user.now.plus(30 * UnixTime::DAY);
    user.owner_logs_in();
    assert_eq!(user.standing.strikes.count(), 3);
    user.ordinary_day();
    assert_eq!(user.standing.strikes.count(), 2);
}

#[test]
fn a_typo_uses_a_try_and_adds_no_evidence() {
    let mut user = User::enforced();
    assert_eq!(
        verdict(user.once(Attempt::Mistyped)),
        (Next::Retype, Finding::Mistyped)
    );
    assert_eq!(user.standing.strikes.count(), 1);
    assert_eq!(user.standing.strikes.evidence(), []);
}

#[test]
fn a_typing_that_was_not_seen_gets_one_retype_then_a_code() {
    let mut user = User::enforced();
    let mut sitting = user.sitting();
    let asked = [(); 2].map(|()| sitting.decide(&mut user.account(), Attempt::Unseen).next);
    assert_eq!(asked, [Next::Retype, Next::Code]);
    assert_eq!(user.standing.strikes.count(), 0);
}

#[test]
fn a_code_clears_the_strikes_and_vouches_for_what_was_typed() {
    let mut user = User::enforced();
    let mut sitting = user.sitting();
    while user.impostor_tries(&mut sitting).next != Next::Code {}
    sitting.vouch(&mut user.account());
    assert_eq!(user.standing.strikes.count(), 0);
    assert_eq!(user.typings_learnt(), 40 + TRIES);
    assert!(user.was_alerted(Cause::UpdateBeyondNorm));
}

#[test]
fn a_stranger_who_was_vouched_for_once_does_not_lock_the_owner_out() {
    let mut user = User::enforced();
    let mut sitting = user.sitting();
    while user.impostor_tries(&mut sitting).next != Next::Code {}
    sitting.vouch(&mut user.account());
    assert_eq!(user.owner_logs_in().next, Next::Pass);
}

#[test]
fn a_month_of_ordinary_days_raises_no_alert() {
    let mut user = User::enforced();
    (0..30).for_each(|_| user.ordinary_day());
    assert_eq!(user.standing.alerts.all(), []);
    assert!(!is_drifting(&user.standing, user.now));
}

#[test]
fn a_replay_of_a_learnt_typing_is_refused_and_reported() {
    let mut user = User::enforced();
    let recorded = Attempt::Typed(user.by_owner());
    assert_eq!(user.once(recorded.clone()).next, Next::Pass);
    assert_eq!(
        verdict(user.once(recorded)),
        (Next::Retype, Finding::Replay)
    );
    assert_eq!(user.standing.strikes.count(), 1);
    assert!(user.was_alerted(Cause::Replay));
}

#[test]
fn an_unknown_keyboard_is_no_free_pass() {
    let mut user = User::enforced();
    let mut samples = [user.by_owner(), user.by_impostor()];
    samples.iter_mut().for_each(|s| s.keyboard.product = 7);
    let asked = samples.map(|sample| user.once(Attempt::Typed(sample)).next);
    assert_eq!(asked, [Next::Pass, Next::Retype]);
}

#[test]
fn an_empty_profile_under_enforce_takes_a_code() {
    let mut user = User::new();
    user.standing.enforced = true;
    assert_eq!(
        verdict(user.owner_logs_in()),
        (Next::Code, Finding::FirstTyping)
    );
    assert_eq!(user.typings_learnt(), 0);
}

#[test]
fn a_relearning_user_is_monitored_and_returns_to_enforce_when_mature() {
    let mut user = User::enforced();
    user.profile = Default::default();
    user.standing.start_relearning();
    user.ordinary_day();
    assert_eq!(user.standing.stage(user.now), Stage::Monitor);
    (0..3).for_each(|_| user.ordinary_day());
    assert_eq!(user.standing.stage(user.now), Stage::Enforce);
}
