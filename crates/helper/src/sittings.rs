//! Sittings at hosts with one field, kept from one attempt to the next.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use ksd_auth::{Caller, Unfinished};

use crate::clock::since_boot;

/// An attempt this soon after a miss is its retype. A later one may be somebody else's.
pub const RETYPE_WITHIN: Duration = Duration::from_secs(30);

/// The account that connected, the user, and the service.
type Host = (u32, String, String);

#[derive(Default)]
pub struct Sittings(Mutex<HashMap<Host, (Unfinished, Duration)>>);

impl Sittings {
    pub fn earlier(&self, peer: u32, caller: &Caller) -> Option<Unfinished> {
        self.expire();
        let kept = self.lock().get(&host(peer, caller)).cloned();
        kept.map(|(sitting, _)| sitting)
    }

    pub fn keep(&self, peer: u32, caller: &Caller, sitting: Unfinished) {
        let until = since_boot() + RETYPE_WITHIN;
        self.lock().insert(host(peer, caller), (sitting, until));
    }

    pub fn end(&self, peer: u32, caller: &Caller) {
        self.lock().remove(&host(peer, caller));
    }

    /// Whether any are left.
    pub fn expire(&self) -> bool {
        let mut sittings = self.lock();
        sittings.retain(|_, (_, until)| *until > since_boot());
        !sittings.is_empty()
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<Host, (Unfinished, Duration)>> {
        self.0.lock().expect("no thread panicked")
    }
}

fn host(peer: u32, caller: &Caller) -> Host {
    (peer, caller.user.clone(), caller.service.clone())
}
