//! Typing as people really do it, through the kernel's own console and line editor.

use evdev::KeyCode;
use rig::Shown::*;
use rig::{Guest, Hand, Script, largest_gap_ms, sh};

#[test]
fn a_corrected_typo_ctrl_u_or_a_pause_does_not_cost_the_login() {
    let guest = Guest::fresh();
    let mut owner = guest.owner().enforced();
    let mut halves = || owner.hand.typing().split_at(7);
    let scripts = [
        {
            let (start, rest) = halves();
            start.then(Script::of("xy\x08\x08")).then(rest)
        },
        {
            let (start, rest) = halves();
            start.then_after(20_000, rest)
        },
        Script::of("Corect")
            .then(Script::control('u'))
            .then(owner.hand.typing()),
    ];
    for script in scripts {
        assert_eq!(guest.sudo(&owner).answers(script), In);
    }
}

#[test]
fn a_held_backspace_clears_the_line() {
    let guest = Guest::fresh();
    let mut owner = guest.owner().enforced();
    let shown = guest.sudo(&owner).answers_by(|console| {
        console.plays(Script::of("Corect h"));
        for value in [1].into_iter().chain([2; 60]).chain([0]) {
            guest.keyboard().send(KeyCode::KEY_BACKSPACE, value);
            std::thread::sleep(std::time::Duration::from_millis(33));
        }
        console.plays(owner.hand.typing());
    });
    assert_eq!(shown, In);
}

#[test]
fn caps_lock_does_as_well_as_shift() {
    let guest = Guest::fresh();
    let mut owner = guest.owner().enforced();
    let caps_lock = || Script::of("a").swapping(&[(KeyCode::KEY_A, KeyCode::KEY_CAPSLOCK)]);
    let (mut capital, rest) = owner.hand.typing().split_at(1);
    capital.0[0].1 = None;
    let script = caps_lock()
        .then(capital)
        .then_after(5, caps_lock())
        .then_after(5, rest);
    assert_eq!(guest.sudo(&owner).answers(script), In);
}

#[test]
fn keys_typed_ahead_of_the_prompt_are_only_less_evidence() {
    let guest = Guest::fresh();
    let mut owner = guest.owner().enforced();
    let (ahead, rest) = owner.hand.typing().split_at(4);
    let mut sudo = guest.as_user(&owner, "echo ready; sleep 5; sudo -k true");
    sudo.awaits("ready")
        .plays(ahead)
        .awaits("password for")
        .plays(rest);
    assert_eq!(sudo.status(), 0, "{}", sudo.text());
    let typing = owner.last_typing();
    assert_eq!(
        typing
            .positions()
            .iter()
            .filter(|p| p.key == ksd_rhythm::Key::UNKNOWN)
            .count(),
        4
    );
}

#[test]
fn a_password_of_64_characters_is_captured_whole() {
    let guest = Guest::fresh();
    let password = "It was a bright cold day, and 64 keys were not too many to type!";
    assert_eq!(password.len(), 64);
    let mut owner = guest.user("owner", password).enforced();
    let script = owner.hand.typing();
    assert_eq!(guest.sudo(&owner).answers(script.clone()), In);
    assert!(largest_gap_ms(&owner.last_typing(), &script.typing()) <= 1.0);
    assert_eq!(guest.sudo(&owner).types(&mut owner.impostor()), Retype);
}

#[test]
fn a_german_layout_with_altgr_and_a_dead_key_is_learnt_and_enforced() {
    let guest = Guest::fresh();
    let mut owner = guest.user("owner", "zürich@café");
    // By their places on a US keyboard: AltGr-Q is @, and = is the dead acute accent.
    let typing = |hand: &mut Hand| {
        let mut script = hand.typing();
        script.0[6].1 = Some(KeyCode::KEY_RIGHTALT);
        script
    };
    let [mut hand, mut impostor] = [1, 2].map(|seed| Hand::simulated(seed, "y[richqcaf=e"));
    owner = owner.knowing(&Vec::from_iter((0..30).map(|_| typing(&mut hand))), true);
    sh("loadkeys -q -u de-latin1");
    let shown = [&mut hand, &mut impostor].map(|hand| guest.sudo(&owner).answers(typing(hand)));
    sh("loadkeys -q -u us");
    assert_eq!(shown, [In, Retype]);
    assert_eq!(owner.last_typing().positions().len(), 12);
}
