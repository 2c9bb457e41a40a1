//! The experiments of the methods' own sources, on any file that is like their data.

#[cfg(feature = "train")]
pub mod backprop;
pub mod elm;
pub mod pace;

use serde::Serialize;

use crate::figures::Tally;

/// The decisions of a rule with a fixed threshold.
#[derive(Clone, Copy, Default)]
struct Decisions {
    owners_rejected: Tally,
    impostors_accepted: Tally,
}

#[derive(Clone, Copy, Serialize)]
pub struct Rates {
    pub frr: f64,
    pub far: f64,
    /// The share of all decisions that were right.
    pub accuracy: f64,
}

impl Decisions {
    fn count(&mut self, is_owner: bool, is_accepted: bool) {
        match is_owner {
            true => self.owners_rejected.count(!is_accepted),
            false => self.impostors_accepted.count(is_accepted),
        }
    }

    fn rates(self) -> Rates {
        let (owners, impostors) = (self.owners_rejected, self.impostors_accepted);
        let wrong = (owners.hits + impostors.hits) as f64;
        Rates {
            frr: owners.share(),
            far: impostors.share(),
            accuracy: 1.0 - wrong / (owners.trials + impostors.trials) as f64,
        }
    }
}
