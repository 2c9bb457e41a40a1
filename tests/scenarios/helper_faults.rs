//! ksd-helper dead, hung, or restarted under a locked screen.

use std::time::{Duration, Instant};

use rig::Shown::*;
use rig::{Guest, Helper, PASSWORD, User, sh, sh_status};

use crate::lockers::owner_at_the_seat;

/// One attempt in a process of the user's: whether it passed, what it said, and how long it took.
fn attempt(user: &User) -> (bool, String, Duration) {
    let locker = user.running(&format!(
        "yes '{PASSWORD}' | pamtester locker owner authenticate"
    ));
    let started = Instant::now();
    let (status, said) = sh_status(&locker);
    (status == 0, said, started.elapsed())
}

#[test]
fn with_the_helper_dead_or_hung_the_answer_takes_under_a_second_and_only_the_enforced_are_refused()
{
    let guest = Guest::fresh();
    let (owner, _tty1) = owner_at_the_seat(&guest);
    guest.edit_stack(|stack| stack.replace("try_first_pass", "try_first_pass nodelay"));
    // The guest's clock counts instructions, so these times do not depend on the machine's load.
    let (_, _, usual) = attempt(&owner);
    let owner = owner.monitored();
    let _helper = Helper::start();
    let check = |cause: &str| {
        guest.admin("monitor owner");
        let (passed, _, time) = attempt(&owner);
        assert!(passed && time < usual + Duration::from_secs(1), "{time:?}");
        let mut record = owner.record();
        record.standing.enforced = true;
        owner
            .store()
            .lock()
            .unwrap()
            .save_with_marker(&record)
            .unwrap();
        let (passed, said, time) = attempt(&owner);
        println!("ksd-helper {cause}: {:?} more", time.saturating_sub(usual));
        assert!(!passed && time < usual + Duration::from_secs(1), "{time:?}");
        assert!(said.contains("Log in on a text console"), "{said}");
        guest.syslog.has(&format!("fault=\"ksd-helper {cause}\""));
        assert!(
            sh_status("ksd-admin doctor")
                .1
                .contains("ksd-helper does not answer")
        );
        assert_eq!(
            sh(&owner.running("ksd-lock echo locked 2>/dev/null")),
            "locked\n"
        );
    };
    sh("pkill -STOP -x ksd-helper");
    check("does not answer");
    // A socket that nobody listens at, as between a crash and the restart.
    sh(
        "cd /run/ksd-helper; rm socket; timeout 1 socat UNIX-LISTEN:socket,type=5,mode=666,unlink-close=0 - || true",
    );
    check("is not running");
}

#[test]
fn a_helper_that_hangs_during_the_prompt_refuses_leaves_the_text_console_working_and_is_restarted()
{
    let (guest, _helper) = (Guest::fresh(), Helper::start());
    let (owner, mut tty1) = owner_at_the_seat(&guest);
    let mut owner = owner.enforced();
    tty1.enters("pamtester locker owner authenticate").shows();
    sh("pkill -STOP -x ksd-helper");
    tty1.types(&mut owner.hand);
    tty1.awaits("Log in on a text console").awaits("failure");
    tty1.enters("loginctl unlock-session $XDG_SESSION_ID; echo status $?")
        .awaits("status 0");
    drop(tty1);
    assert_eq!(guest.login(&owner).types(&mut owner.hand), In);
    sh("sleep 70");
    assert!(
        !sh_status("ksd-admin doctor")
            .1
            .contains("ksd-helper does not answer")
    );
}

#[test]
fn after_a_crash_under_a_locked_screen_the_owner_gets_in_at_the_second_attempt() {
    let (guest, helper) = (Guest::fresh(), Helper::start());
    let (owner, mut tty1) = owner_at_the_seat(&guest);
    let mut owner = owner.enforced();
    tty1.enters("ksd-lock sh /rig/locker.sh").shows();
    sh(&format!("kill -KILL {}; sleep 5", helper.process()));
    assert_eq!(
        [tty1.types(&mut owner.hand), tty1.types(&mut owner.hand)],
        [Password, In]
    );
}
