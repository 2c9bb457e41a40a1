//! Listens to a seat for hosts that have the password before PAM starts.

use std::time::Duration;

use ksd_rhythm::{Micros, Recording};

use crate::reader::Reader;
use crate::session::Session;

const MEMORY: Duration = Duration::from_secs(30);

/// A locker sits on a password for as long as the delay after the last wrong one lasts.
const HANDOVER_MICROS: i64 = 5_000_000;

/// Dropping it closes the devices and forgets their events.
pub struct Vigil(Reader);

impl Vigil {
    pub fn start(seat: &str) -> Self {
        Self(Reader::open(&Session::at(seat), MEMORY))
    }

    /// Call it once in every [`crate::BEAT`].
    pub fn beat(&mut self) {
        self.0.beat();
    }

    /// What was typed for a password that arrived at `given`. It serves once.
    ///
    /// It does not wait for keys that are still down, or its time would tell of them.
    pub fn take(&mut self, given: Micros) -> Recording {
        self.0.drain();
        let enters = self.0.events().into_iter().filter(|e| e.presses_enter());
        let is_recent = |at: &Micros| (0..=HANDOVER_MICROS).contains(&given.micros_since(*at));
        let ended = enters.map(|enter| enter.at).rfind(is_recent);
        self.0.take(ended.unwrap_or(given))
    }
}
