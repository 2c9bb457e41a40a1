//! Whether a profile knows its owner well enough to be enforced.

use serde::{Deserialize, Serialize};

use crate::time::Day;

pub const DAYS_NEEDED: usize = 3;
pub const PASSES_NEEDED: u32 = 18;
pub const OUT_OF: u32 = 20;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Maturity {
    /// The first different days on which a typing was learnt.
    days: Vec<Day>,
    /// A bit for each of the latest typings, set if it passed before it was learnt.
    recent_passes: u32,
    reached: bool,
}

impl Maturity {
    pub fn record(&mut self, day: Day, passed: bool) {
        if self.days.len() < DAYS_NEEDED && !self.days.contains(&day) {
            self.days.push(day);
        }
        self.recent_passes = (self.recent_passes << 1 | u32::from(passed)) & ((1 << OUT_OF) - 1);
        // It is never lost again: else an impostor's misses would reopen the profile to him.
        self.reached |= self.days() >= DAYS_NEEDED && self.passes() >= PASSES_NEEDED;
    }

    pub fn is_reached(&self) -> bool {
        self.reached
    }

    /// Counted up to [`DAYS_NEEDED`].
    pub fn days(&self) -> usize {
        self.days.len()
    }

    /// Among the last [`OUT_OF`] typings.
    pub fn passes(&self) -> u32 {
        self.recent_passes.count_ones()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_takes_three_days_and_eighteen_passes_in_twenty() {
        let mut maturity = Maturity::default();
        (0..50).for_each(|n| maturity.record(Day(n % 2), true));
        assert!(!maturity.is_reached());
        (0..3).for_each(|_| maturity.record(Day(1), false));
        (0..17).for_each(|_| maturity.record(Day(2), true));
        assert!(!maturity.is_reached());
        maturity.record(Day(2), true);
        assert!(maturity.is_reached());
        (0..50).for_each(|_| maturity.record(Day(3), false));
        assert!(maturity.is_reached());
    }
}
