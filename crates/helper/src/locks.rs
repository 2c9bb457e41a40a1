//! Screens that ksd-lock says are locked.
//!
//! A lock lasts as long as its connection, which a lock script's children can keep open for ever.
//! So a pass ends a user's locks too, and none of them counts against the user's attempts.

use std::sync::{Arc, Mutex, MutexGuard};

use ksd_auth::helper::{Request, Wire};

/// A second locker that finds the screen locked already must not push out the first.
const MAX_PER_USER: usize = 4;

#[derive(Default)]
pub struct Locks(Mutex<Vec<(u32, Arc<Wire>)>>);

impl Locks {
    /// Returns when the lock is over.
    pub fn hold(&self, uid: u32, wire: &Arc<Wire>) {
        let mut locks = self.lock();
        locks.push((uid, wire.clone()));
        let own = locks.iter().rev().filter(|(owner, _)| *owner == uid);
        own.skip(MAX_PER_USER).for_each(|(_, old)| old.hang_up());
        drop(locks);
        wire.receive::<Request>(None);
        self.lock().retain(|(_, other)| !Arc::ptr_eq(other, wire));
    }

    pub fn end(&self, uid: u32) {
        let locks = self.lock();
        let own = locks.iter().filter(|(owner, _)| *owner == uid);
        own.for_each(|(_, wire)| wire.hang_up());
    }

    fn lock(&self) -> MutexGuard<'_, Vec<(u32, Arc<Wire>)>> {
        self.0.lock().expect("no thread panicked")
    }
}
