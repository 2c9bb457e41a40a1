//! More than one keyboard, and keyboards that come and go.

use std::sync::atomic::{AtomicBool, Ordering};

use evdev::{Device, EventSummary, KeyCode};
use rig::Shown::*;
use rig::{Guest, Keyboard, Script, sh};

#[test]
fn a_dock_plugged_in_during_the_prompt_is_heard_and_is_no_free_pass() {
    let guest = Guest::fresh();
    let mut owner = guest.owner().enforced();
    for (mut hand, expected) in [(owner.impostor(), Retype), (owner.hand.clone(), In)] {
        let mut laptop = None;
        let shown = guest.sudo(&owner).answers_by(|console| {
            laptop = guest.type_on(Some(Keyboard::plug_in("Dock keyboard")));
            std::thread::sleep(std::time::Duration::from_millis(300));
            console.plays(hand.typing());
        });
        guest.type_on(laptop);
        assert_eq!(shown, expected);
        owner.hand.typing();
    }
    guest
        .syslog
        .has("Dock keyboard\" stage=enforce outcome=retype reason=mismatch");
    let keyboards = &guest.admin("status owner")["keyboards"];
    assert_eq!(
        (&keyboards[0]["typings"], &keyboards[1]["typings"]),
        (&30.into(), &1.into())
    );
}

#[test]
fn a_keyboard_unplugged_halfway_costs_a_retype_at_the_most() {
    let guest = Guest::fresh();
    let mut owner = guest.owner().enforced();
    let spare = Keyboard::plug_in("Spare keyboard");
    let (start, rest) = owner.hand.typing().split_at(10);
    let mut sudo = guest.sudo(&owner);
    let shown = sudo.answers_by(|console| {
        console.plays(start);
        drop(guest.type_on(Some(spare)));
        console.plays(rest);
    });
    assert!(
        shown == In || sudo.types(&mut owner.hand) == In,
        "{}",
        sudo.text()
    );
}

#[test]
fn a_remapper_that_grabs_the_keyboard_is_heard_through_its_own() {
    let guest = Guest::fresh();
    let mut owner = guest.owner().enforced();
    let mut grabbed = Device::open(guest.keyboard().node()).unwrap();
    grabbed.grab().unwrap();
    let (mut remapper, is_done) = (Keyboard::plug_in("Remapper"), AtomicBool::new(false));
    let shown = std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_done.load(Ordering::SeqCst) {
                for event in grabbed.fetch_events().unwrap() {
                    if let EventSummary::Key(_, key, value) = event.destructure() {
                        remapper.send(key, value);
                    }
                }
            }
        });
        let shown = [
            guest.sudo(&owner).types(&mut owner.hand),
            guest.sudo(&owner).types(&mut owner.impostor()),
        ];
        is_done.store(true, Ordering::SeqCst);
        guest.keyboard().play(&Script::of(" "));
        shown
    });
    assert_eq!(shown, [In, Retype]);
    assert_eq!(guest.syslog.count("keyboard=\"0000:0000 Remapper\""), 2);
}

#[test]
fn digits_may_come_from_the_keypad_one_day_and_the_top_row_the_next() {
    let guest = Guest::fresh();
    let mut owner = guest.owner().enforced();
    let keypad = [
        (KeyCode::KEY_4, KeyCode::KEY_KP4),
        (KeyCode::KEY_2, KeyCode::KEY_KP2),
    ];
    let on_keypad = |script: Script| {
        let (letters, digits) = script.swapping(&keypad).split_at(14);
        letters.then_after(700, digits)
    };
    let sudo = || guest.as_root(&format!("setleds +num; {}", owner.running("sudo -k true")));
    assert_eq!(sudo().answers(on_keypad(owner.hand.clone().typing())), In);
    assert_eq!(sudo().answers(on_keypad(owner.impostor().typing())), Retype);
    guest.days_pass(1);
    owner.hand.typing();
    assert_eq!(guest.sudo(&owner).types(&mut owner.hand), In);
}

#[test]
fn a_keyboard_of_another_seat_is_not_listened_to() {
    let guest = Guest::fresh();
    let mut owner = guest.owner().enforced();
    let rule = "/run/udev/rules.d/72-seat.rules";
    sh(&format!(
        "mkdir -p /run/udev/rules.d; echo 'ATTR{{name}}==\"Second seat\", ENV{{ID_SEAT}}=\"seat1\"' >{rule}; udevadm control -R"
    ));
    let _first_seat = guest.type_on(Some(Keyboard::plug_in("Second seat")));
    sh(&format!("rm {rule}"));
    assert_eq!(guest.sudo(&owner).types(&mut owner.hand), Retype);
    guest.syslog.has("reason=not-seen");
}

#[test]
fn after_a_flood_overflows_the_kernels_buffer_only_what_follows_counts() {
    let guest = Guest::fresh();
    let mut owner = guest.owner().enforced();
    let flood =
        || (0..20_000).for_each(|n| guest.keyboard().send(KeyCode::KEY_LEFTSHIFT, (n + 1) % 2));
    let (start, rest) = owner.hand.typing().split_at(12);
    let mut sudo = guest.sudo(&owner);
    assert_eq!(
        sudo.answers_by(|console| {
            console.plays(start);
            flood();
            console.plays(rest);
        }),
        Retype
    );
    guest.syslog.has("reason=not-seen");
    let shown = sudo.answers_by(|console| {
        flood();
        std::thread::sleep(std::time::Duration::from_millis(500));
        console.plays(owner.hand.typing());
    });
    assert_eq!(shown, In);
}
