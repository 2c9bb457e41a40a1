//! Sittings at hosts with one field, kept from one attempt to the next.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use ksd_auth::{Caller, Unfinished};

/// An attempt this soon after a miss is its retype. A later one may be somebody else's.
pub const RETYPE_WITHIN: Duration = Duration::from_secs(30);

/// The account that connected, the user, and the service.
type Host = (u32, String, String);

#[derive(Default)]
pub struct Sittings(Mutex<HashMap<Host, (Unfinished, Instant)>>);

impl Sittings {
    pub fn earlier(&self, peer: u32, caller: &Caller) -> Option<Unfinished> {
        let kept = self.lock().get(&host(peer, caller)).cloned();
        kept.map(|(sitting, _)| sitting)
    }

    pub fn keep(&self, peer: u32, caller: &Caller, sitting: Unfinished) {
        let until = Instant::now() + RETYPE_WITHIN;
        self.lock().insert(host(peer, caller), (sitting, until));
    }

    pub fn end(&self, peer: u32, caller: &Caller) {
        self.lock().remove(&host(peer, caller));
    }

    /// Whether any are left.
    pub fn expire(&self, now: Instant) -> bool {
        let mut sittings = self.lock();
        sittings.retain(|_, (_, until)| *until > now);
        !sittings.is_empty()
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<Host, (Unfinished, Instant)>> {
        self.0.lock().expect("no thread panicked")
    }
}

fn host(peer: u32, caller: &Caller) -> Host {
    (peer, caller.user.clone(), caller.service.clone())
}
