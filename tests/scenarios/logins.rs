//! The main job, and the decision table around it.

use rig::Shown::*;
use rig::{Guest, Script};

#[test]
fn an_enrolled_owner_gets_in_at_login_and_sudo_and_an_impostor_does_not() {
    let guest = Guest::fresh();
    let mut owner = guest.owner();
    for _ in 0..3 {
        let typings: Vec<_> = (0..10).map(|_| owner.hand.typing()).collect();
        assert_eq!(owner.enrols(&guest, &typings).status(), 0);
        guest.days_pass(1);
    }
    assert_eq!(owner.state(), "monitor");
    assert!(
        owner
            .agrees_to_enforcement(&guest, "")
            .text()
            .contains("by rhythm")
    );

    let mut tty1 = guest.login(&owner);
    assert_eq!(tty1.types(&mut owner.hand), In);
    assert_eq!(tty1.enters("sudo id").types(&mut owner.hand), In);
    assert!(tty1.text().contains("uid=0(root)"));
    drop(tty1);
    for service in ["login", "sudo"] {
        guest.syslog.has(&format!(
            "user=owner service={service} tty=/dev/tty1 keyboard=\"0000:0000 Laptop keyboard\" \
             stage=enforce outcome=pass reason=match score="
        ));
    }

    let mut tty1 = guest.login(&owner);
    assert_eq!(tty1.keeps_typing(&mut owner.impostor()), (Code, 5));
    assert_eq!(tty1.gives(""), Refused);
    assert_eq!(guest.syslog.count("outcome=retype reason=mismatch"), 4);
    guest.syslog.has("alert=strikes-exhausted user=owner");
    guest.syslog.has("alert=another-typist user=owner");
    guest.syslog.has("outcome=refuse");
}

#[test]
fn a_wrong_password_fails_as_without_the_module_and_costs_no_strike() {
    let guest = Guest::fresh();
    let mut owner = guest.owner().enforced();
    let mut sudo = guest.sudo(&owner);
    assert_eq!(sudo.gives("not the password"), Refused);
    guest.syslog.lacks("user=owner");
    assert_eq!(owner.strikes(), 0);
    // sudo asks again on the same handle.
    sudo.awaits("password for").plays(owner.hand.typing());
    assert_eq!(sudo.status(), 0);
}

#[test]
fn unenrolled_and_monitored_users_see_just_what_they_would_without_the_module() {
    let guest = Guest::fresh();
    let (monitored, unenrolled) = (guest.owner().monitored(), guest.user("other", "secret"));
    let screens = || {
        [&monitored, &unenrolled].map(|user| {
            let mut sudo = guest.sudo(user);
            assert_eq!(sudo.gives("wrong"), Refused);
            sudo.awaits("password for").plays(user.impostor().typing());
            let piped = guest.sudo_from_pipe(user, &[&user.password]);
            (sudo.status(), sudo.text(), piped)
        })
    };
    let with_module = screens();
    guest
        .syslog
        .has("stage=monitor outcome=pass reason=mismatch");
    guest
        .syslog
        .has("stage=monitor outcome=pass reason=not-seen");
    guest.syslog.lacks("user=other");
    guest.admin("disable");
    assert_eq!(with_module, screens());
    assert!(
        with_module
            .iter()
            .all(|(status, _, (piped, _))| *status == 0 && *piped)
    );
}

#[test]
fn a_piped_password_takes_a_code_and_each_code_works_once() {
    let guest = Guest::fresh();
    let mut owner = guest.owner().enforced();
    let (phone, recovery) = (owner.phone_code(), owner.recovery_code());
    let password = owner.password.as_str();
    let passes = |lines: &[&str]| guest.sudo_from_pipe(&owner, lines).0;
    assert!(passes(&[password, &phone]));
    assert!(!passes(&[password, &phone]));
    guest.syslog.has("reason=spent-code");
    assert!(!passes(&[password]));
    assert!(!passes(&[password; 9]));
    assert!(passes(&[password, password, &recovery]));
    assert!(!passes(&[password, password, &recovery]));
    assert!(!passes(&["wrong", &owner.phone_code()]));
}

#[test]
fn an_owner_who_misses_once_passes_the_retype_and_both_typings_are_learnt() {
    let guest = Guest::fresh();
    let mut owner = guest.owner().enforced();
    let mut sudo = guest.sudo(&owner);
    assert_eq!(sudo.types(&mut owner.impostor()), Retype);
    assert_eq!(sudo.gives("a slip"), Retype);
    assert_eq!(owner.strikes(), 2);
    assert_eq!(sudo.types(&mut owner.hand), In);
    assert_eq!((owner.strikes(), owner.typings_learnt()), (0, 32));
}

#[test]
fn starting_over_buys_an_impostor_nothing_and_a_code_lets_the_owner_back_in() {
    let guest = Guest::fresh();
    let mut owner = guest.owner().enforced();
    let mut impostor = owner.impostor();
    let shown: Vec<_> = (0..5)
        .map(|_| guest.sudo(&owner).types(&mut impostor))
        .collect();
    assert_eq!(shown, [Retype, Retype, Retype, Retype, Code]);

    let mut sudo = guest.sudo(&owner);
    assert_eq!(sudo.types(&mut owner.hand), Code);
    assert_eq!(sudo.gives(&owner.phone_code()), In);
    assert!(
        sudo.text().contains("were not recognised: 5"),
        "{}",
        sudo.text()
    );
    assert_eq!((owner.strikes(), owner.typings_learnt()), (0, 30));
}

#[test]
fn four_tries_between_each_of_the_owners_logins_do_not_go_on_for_ever() {
    let guest = Guest::fresh();
    let mut owner = guest.owner().enforced();
    let mut impostor = owner.impostor();
    let mut lunchtime = guest.sudo(&owner);
    assert!((0..4).all(|_| lunchtime.types(&mut impostor) == Retype));
    drop(lunchtime);

    let mut sudo = guest.sudo(&owner);
    assert_eq!(sudo.types(&mut owner.hand), In);
    assert!(
        sudo.text().contains("were not recognised: 4"),
        "{}",
        sudo.text()
    );
    drop(sudo);
    assert_eq!(guest.sudo(&owner).keeps_typing(&mut impostor), (Code, 1));
    guest.syslog.has("alert=strikes-exhausted");
}

#[test]
fn a_recording_of_the_owner_is_refused_as_a_replay() {
    let guest = Guest::fresh();
    let mut owner = guest.owner().enforced();
    let recording: Script = owner.hand.typing();
    assert_eq!(guest.sudo(&owner).answers(recording.clone()), In);
    assert_eq!(guest.sudo(&owner).answers(recording), Retype);
    guest.syslog.has("alert=replay user=owner service=sudo");
}

#[test]
fn under_monitor_another_typist_gets_in_and_is_reported_once() {
    let guest = Guest::fresh();
    let owner = guest.owner().monitored();
    guest.configure("[privacy]\nlog-scores = false\n");
    let mut impostor = owner.impostor();
    assert!((0..6).all(|_| guest.sudo(&owner).types(&mut impostor) == In));
    assert_eq!(guest.syslog.count("alert=another-typist"), 1);
    assert_eq!(guest.syslog.count("reason=mismatch score=-"), 6);
    assert!(
        guest
            .syslog
            .lines()
            .iter()
            .all(|line| !line.contains("score=") || line.ends_with("score=-"))
    );
    assert_eq!(owner.typings_learnt(), 30);
    assert_eq!(guest.admin("alerts")[0]["alert"], "another-typist");
}
