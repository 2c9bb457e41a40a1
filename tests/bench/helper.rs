//! `make bench-helper`: an unlock through ksd-helper against one by pam_unix alone.
//!
//! The helper needs logind and keyboards, so this runs in the guest. That has one processor, on
//! which nothing overlaps, and a clock that counts instructions: only the ratios mean anything.

use std::time::{Duration, Instant};

use rig::{Guest, Helper, PASSWORD, sh};

const ROUNDS: usize = 5;

fn main() {
    let (guest, _helper) = (Guest::fresh(), Helper::start());
    let owner = guest.owner();
    sh(&format!(
        "echo 'owner:{PASSWORD}' | chpasswd; echo '@include common-auth' >/etc/pam.d/locker"
    ));
    let mut tty1 = guest.seat(&owner);
    let unlock = owner.running(&format!(
        "echo '{PASSWORD}' | pamtester locker owner authenticate"
    ));
    let start_up = median(|| timed(&owner.running("echo | pamtester --version || true")));
    let not_enrolled = median(|| timed(&unlock)) - start_up;

    let mut owner = owner.enforced();
    tty1.enters("cat >/dev/null");
    guest.tell_logind_locked(true);
    let enforced = median(|| {
        tty1.plays(owner.hand.typing());
        timed(&unlock)
    }) - start_up;
    guest.edit_stack(|_| "auth required pam_unix.so".into());
    let plain = median(|| timed(&unlock)) - start_up;

    println!("An unlock, against pam_unix alone with yescrypt, median of {ROUNDS}");
    for (name, time) in [
        ("not enrolled", not_enrolled),
        ("enforced, typed", enforced),
    ] {
        println!("  {name:20} {:.2}x", time.div_duration_f64(plain));
    }
}

fn timed(command: &str) -> Duration {
    let started = Instant::now();
    sh(command);
    started.elapsed()
}

fn median(time: impl FnMut() -> Duration) -> Duration {
    let mut times: Vec<_> = std::iter::repeat_with(time).take(ROUNDS).collect();
    times.sort();
    times[ROUNDS / 2]
}
