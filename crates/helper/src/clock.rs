//! Time that goes on while the machine sleeps, so that closing the lid stretches no limit.

use std::time::Duration;

use nix::time::ClockId;

pub fn since_boot() -> Duration {
    let now = ClockId::CLOCK_BOOTTIME.now();
    now.expect("Linux has this clock").into()
}
