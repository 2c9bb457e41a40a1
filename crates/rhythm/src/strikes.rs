//! Failed tries under enforce. They outlive the process, so starting over buys nothing.

use serde::{Deserialize, Serialize};

use crate::time::UnixTime;

/// After this many strikes only a code will do.
pub const TRIES: usize = 5;

const BAD_MISS: f32 = -10.0;

/// Tells one authentication, with its retypes, from every other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SittingId(pub u64);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Strike {
    sitting: SittingId,
    /// Absent for a typo, and once the owner has been in since.
    score: Option<f32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Strikes {
    standing: Vec<Strike>,
    /// When a strike was last left behind by a pass, or wore off.
    wearing_since: Option<UnixTime>,
}

impl Strikes {
    pub fn count(&self) -> usize {
        self.standing.len()
    }

    pub fn are_exhausted(&self) -> bool {
        self.count() >= TRIES
    }

    /// The scores that the next try has to make up for, oldest first.
    pub fn evidence(&self) -> Vec<f32> {
        self.standing.iter().filter_map(|s| s.score).collect()
    }

    pub fn clear(&mut self) {
        *self = Self::default();
    }

    /// A typing counts as a bad miss until it is scored. Otherwise killing the process at the right
    /// moment would keep its evidence off the record.
    pub(crate) fn add(&mut self, sitting: SittingId, is_typing: bool) {
        let score = is_typing.then_some(BAD_MISS);
        self.standing.push(Strike { sitting, score });
    }

    pub(crate) fn score_latest(&mut self, score: f32) {
        if let Some(strike) = self.standing.last_mut() {
            strike.score = Some(score);
        }
    }

    /// A pass forgives its own sitting. Of the other strikes, one a day wears off, and only by a
    /// pass: neither waiting nor setting the clock gives an impostor more tries.
    pub(crate) fn forgive(&mut self, sitting: SittingId, now: UnixTime) {
        self.standing.retain(|strike| strike.sitting != sitting);
        let since = self.wearing_since.unwrap_or(now).min(now);
        let wears_off = now.seconds_since(since) >= UnixTime::DAY;
        if wears_off {
            self.standing.pop();
        }
        self.standing.iter_mut().for_each(|s| s.score = None);
        self.wearing_since =
            Some(if wears_off { now } else { since }).filter(|_| !self.standing.is_empty());
    }
}
