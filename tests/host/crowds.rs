//! Fifty logins at once.

use std::sync::Barrier;

use ksd_auth::codes::Codes;
use rig::{Hand, PASSWORD, Sandbox, Script, stored_profile, typed_try};

const CROWD: usize = 50;

fn all_at_once<T: Send>(login: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let (start, login) = (&Barrier::new(CROWD), &login);
    std::thread::scope(|scope| {
        let spawn = |n| scope.spawn(move || (start.wait(), login(n)).1);
        let threads: Vec<_> = (0..CROWD).map(spawn).collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .collect()
    })
}

fn typings(mut hand: Hand) -> Vec<Script> {
    (0..CROWD).map(|_| hand.typing()).collect()
}

#[test]
fn no_update_is_lost_even_while_the_profile_is_being_created() {
    let sandbox = Sandbox::new();
    sandbox.admin_json("enroll nobody --passive");
    let typings = typings(sandbox.owner.clone());
    all_at_once(|n| typed_try(&sandbox.places(), PASSWORD, &typings[n]));
    assert_eq!(
        stored_profile(&sandbox.store(), PASSWORD).keyboards()[0]
            .1
            .entries()
            .len(),
        CROWD
    );
    assert_eq!(sandbox.record().standing.scores.len(), CROWD - 1);
}

#[test]
fn an_impostor_gets_no_extra_try() {
    let mut sandbox = Sandbox::new();
    sandbox.enrol(true);
    let typings = typings(Hand::simulated(2, PASSWORD));
    let lines = all_at_once(|n| typed_try(&sandbox.places(), PASSWORD, &typings[n]).1).concat();
    let count = |text| lines.iter().filter(|line| line.contains(text)).count();
    assert_eq!(
        [
            count("reason=mismatch"),
            count("reason=no-tries-left"),
            count("outcome=pass")
        ],
        [5, CROWD - 5, 0]
    );
}

#[test]
fn no_recovery_code_is_used_twice() {
    let mut sandbox = Sandbox::new();
    let codes = sandbox.enrol(true).recovery_codes;
    let passed = all_at_once(|n| sandbox.authenticates(&[PASSWORD, &codes[n % 5]]));
    for code in 0..5 {
        assert_eq!(
            passed
                .iter()
                .skip(code)
                .step_by(5)
                .filter(|passed| **passed)
                .count(),
            1
        );
    }
    assert_eq!(
        sandbox
            .store()
            .require::<Codes>()
            .unwrap()
            .recovery_codes_left(),
        5
    );
}
