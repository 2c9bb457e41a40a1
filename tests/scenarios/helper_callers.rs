//! A user's own process that speaks to ksd-helper directly, and claims whatever it likes.

use std::time::Duration;

use ksd_auth::helper::{Reply, Request, Typist, Wire};
use ksd_auth::{Caller, Notice, Outcome, Places, Step};
use nix::unistd::{Uid, seteuid};
use rig::Shown::*;
use rig::{Console, Guest, Helper, PASSWORD, Script, User, sh};

use crate::lockers::{POLKIT_AGENT, confine_like_polkit, owner_at_the_seat};

const REFUSED: Reply = Reply::Step(Step::Done(Outcome::Refused));
const UNPROVEN: [Reply; 2] = [Reply::Tell(Notice::CannotCheckHere), REFUSED];

fn connect_as(user: &User) -> Wire {
    seteuid(Uid::from_raw(user.store().uid())).unwrap();
    let wire = Wire::connect(&Places::default().helper_socket());
    seteuid(Uid::from_raw(0)).unwrap();
    wire.unwrap()
}

/// Up to and including the first that ends a turn.
fn replies(wire: &Wire) -> Vec<Reply> {
    let mut replies = Vec::new();
    while let Some(reply) = wire.receive(Some(Duration::from_secs(20))) {
        replies.extend(Some(reply).filter(|reply| *reply != Reply::Working));
        if !matches!(reply, Reply::Working | Reply::Tell(_)) {
            break;
        }
    }
    replies
}

fn prompt(asking: &User, about: &str) -> (Wire, Vec<Reply>) {
    let (wire, user) = (connect_as(asking), about.into());
    let caller = Caller {
        user,
        ..Caller::default()
    };
    // The seat is a claim that only root may make.
    let _ = wire.send(&Request::Prompt(caller, Typist::AtSeat("seat0".into())));
    let replies = replies(&wire);
    (wire, replies)
}

/// Fakes a prompt, waits while `typed` is typed, and claims that it was `password`.
fn claims(user: &User, password: &str, console: &mut Console, typed: Script) -> Vec<Reply> {
    let (wire, opening) = prompt(user, &user.name);
    assert_eq!(opening, [Reply::Ready]);
    console.plays(typed);
    let text = password.into();
    wire.send(&Request::Password {
        text,
        code: None,
        is_prefilled: true,
    })
    .unwrap();
    wire.send(&Request::Verify).unwrap();
    replies(&wire)
}

fn files() -> String {
    sh("find /var/lib/ksd /run/ksd -type f ! -name lock -exec md5sum {} + | sort")
}

#[test]
fn a_guess_at_what_was_typed_gets_one_answer_right_or_wrong_and_changes_nothing() {
    let (guest, _helper) = (Guest::fresh(), Helper::start());
    let (owner, mut tty1) = owner_at_the_seat(&guest);
    let mut owner = owner.enforced();
    tty1.enters("cat >/dev/null");
    let before = files();
    for guess in ["a private line", "another line"] {
        assert_eq!(
            claims(&owner, guess, &mut tty1, Script::of("a private line\n")),
            UNPROVEN
        );
    }
    let typing = owner.hand.typing();
    assert_eq!(
        claims(&owner, "Correct horse 43", &mut tty1, typing),
        UNPROVEN
    );
    assert_eq!(files(), before);
}

#[test]
fn knowing_the_password_tells_nothing_of_other_lines_even_of_its_length_and_typed_twice() {
    let (guest, _helper) = (Guest::fresh(), Helper::start());
    let (owner, mut tty1) = owner_at_the_seat(&guest);
    let owner = owner.enforced();
    tty1.enters("cat >/dev/null");
    // Some layout would give the password from these keys.
    for line in ["Xprrwxy jprdw 53\n", "Xprrwxy jprdw 53\n", "other\n", "x"] {
        let replies = claims(&owner, PASSWORD, &mut tty1, Script::of(line));
        assert_eq!(replies.last(), Some(&REFUSED));
    }
    assert_eq!(guest.syslog.count("reason=not-seen"), 4);
    assert_eq!((owner.strikes(), owner.typings_learnt()), (0, 30));
}

#[test]
fn a_users_process_can_neither_start_nor_replace_a_profile() {
    let (guest, _helper) = (Guest::fresh(), Helper::start());
    let (owner, mut tty1) = owner_at_the_seat(&guest);
    tty1.enters("cat >/dev/null");
    guest.configure("[fleet]\nenroll-groups = [\"sudo\"]\n");
    let mut claim = |owner: &User, password: &str| {
        let before = files();
        claims(
            owner,
            password,
            &mut tty1,
            Script::of(&format!("{password}\n")),
        );
        assert_eq!(files(), before);
    };
    claim(&owner, PASSWORD);
    let owner = owner.monitored();
    claim(&owner, "A new password 1");
    // The profile of the earlier password is kept, and root's programs may bring it back.
    guest.set_password("owner", "A new password 1");
    assert!(guest.sudo_from_pipe(&owner, &["A new password 1"]).0);
    claim(&owner, PASSWORD);
    assert_eq!(guest.syslog.count("reason=unproven"), 3);
}

#[test]
fn only_the_seats_user_is_served_about_themselves_and_not_too_often() {
    let (guest, helper) = (Guest::fresh(), Helper::start());
    let (owner, _tty1) = owner_at_the_seat(&guest);
    let (owner, other) = (owner.enforced(), guest.user("other", "secret").monitored());
    for (asking, about) in [(&other, "owner"), (&other, "other"), (&owner, "other")] {
        assert_eq!(prompt(asking, about).1, [Reply::Denied]);
    }
    let lock = connect_as(&other);
    lock.send(&Request::Lock).unwrap();
    assert_eq!(
        (replies(&lock), helper.keyboards()),
        (vec![Reply::Ready], 0)
    );

    let flood: Vec<_> = (0..40).map(|_| connect_as(&other)).collect();
    let turned_away =
        |wire: &&Wire| wire.receive(Some(Duration::from_millis(50))) == Some(Reply::Denied);
    assert!(flood.iter().filter(turned_away).count() >= 32);
    assert_eq!(prompt(&owner, "owner").1, [Reply::Ready]);
}

#[test]
fn what_was_typed_before_a_switch_of_session_is_gone() {
    let (guest, _helper) = (Guest::fresh(), Helper::start());
    let (owner, mut tty1) = owner_at_the_seat(&guest);
    let mut owner = owner.enforced();
    tty1.locks();
    for (console, outcome) in [(8, Outcome::Refused), (1, Outcome::Passed)] {
        tty1.plays(Script::of("x\n").then(owner.hand.typing()));
        sh(&format!("chvt {console}; sleep 0.5; chvt 1; sleep 0.5"));
        let replies = claims(&owner, PASSWORD, &mut tty1, Script::of("x"));
        assert_eq!(replies.last(), Some(&Reply::Step(Step::Done(outcome))));
    }
}

#[test]
fn one_typing_serves_once_and_not_for_another_accounts_polkit_prompt() {
    let (guest, helper) = (Guest::fresh(), Helper::start());
    let (owner, mut tty1) = owner_at_the_seat(&guest);
    let (mut owner, _) = (owner.enforced(), guest.user("other", "secret"));
    confine_like_polkit();
    let agent = "mkfifo /rig/answers; setpriv --reuid other socat - UNIX:/run/confined 0<>/rig/answers >/rig/said 2>&1 &";
    sh(&format!("rm -f /rig/answers; {agent} sleep 3"));
    assert_eq!(helper.keyboards(), 0);

    tty1.locks().plays(owner.hand.typing());
    sh(&format!(
        "echo '{PASSWORD}' >/rig/answers; sleep 2; pkill -u other socat"
    ));
    guest.syslog.has("outcome=code reason=not-seen");
    // Unlike ksd-lock's word, this outlasts a pass.
    guest.tell_logind_locked(true);
    let typing = owner.hand.typing();
    let passed = Reply::Step(Step::Done(Outcome::Passed));
    assert_eq!(claims(&owner, PASSWORD, &mut tty1, typing), [passed]);
    assert_eq!(
        claims(&owner, PASSWORD, &mut tty1, Script::of("x")).last(),
        Some(&REFUSED)
    );
    guest.syslog.lacks("reason=replay");
    tty1.plays(Script::control('c'));
    assert_eq!(tty1.enters(POLKIT_AGENT).types(&mut owner.hand), In);
}
