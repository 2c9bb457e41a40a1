//! How often, and how many times at once, one account may be connected.
//!
//! A connection costs one key derivation at most, so this also limits guesses at the password.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

const AT_ONCE: usize = 8;
const BURST: u32 = 10;
const THEN_EVERY: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Gate(Mutex<HashMap<u32, Use>>);

struct Use {
    open: usize,
    /// When the whole burst will be there again.
    rested: Instant,
}

/// One connection's place, given back on drop.
pub struct Ticket<'a> {
    gate: &'a Gate,
    uid: u32,
}

impl Gate {
    /// Root's programs serve everybody, so no one user may be able to use up their share.
    pub fn admit(&self, uid: u32, now: Instant) -> Option<Ticket<'_>> {
        let mut uses = self.0.lock().ok()?;
        uses.retain(|_, used| used.open > 0 || used.rested > now);
        let used = uses.entry(uid).or_insert(Use {
            open: 0,
            rested: now,
        });
        let rested = used.rested.max(now) + THEN_EVERY;
        if uid != 0 && (used.open == AT_ONCE || rested > now + BURST * THEN_EVERY) {
            return None;
        }
        (used.open, used.rested) = (used.open + 1, rested);
        Some(Ticket { gate: self, uid })
    }
}

impl Ticket<'_> {
    pub fn uid(&self) -> u32 {
        self.uid
    }
}

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        if let Ok(mut uses) = self.gate.0.lock() {
            uses.entry(self.uid).and_modify(|used| used.open -= 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_is_followed_by_one_a_second_for_that_account_alone() {
        let (gate, start) = (Gate::default(), Instant::now());
        let admitted = |uid, seconds| {
            let now = start + Duration::from_secs(seconds);
            (0..100).filter_map(|_| gate.admit(uid, now)).count()
        };
        assert_eq!(
            [admitted(1000, 0), admitted(1001, 0), admitted(0, 0)],
            [10, 10, 100]
        );
        assert_eq!(
            [admitted(1000, 1), admitted(1000, 4), admitted(1000, 900)],
            [1, 3, 10]
        );
    }

    #[test]
    fn open_connections_count_until_they_close() {
        let (gate, start) = (Gate::default(), Instant::now());
        let admit = |minutes| gate.admit(1000, start + Duration::from_mins(minutes));
        let mut open: Vec<_> = (0..20).filter_map(admit).collect();
        assert_eq!(open.len(), 8);
        open.pop();
        assert!(admit(20).is_some());
    }
}
