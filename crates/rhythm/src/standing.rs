//! Where a user stands: the half of a record that can be read without the password.

use serde::{Deserialize, Serialize};

use crate::alert::Alerts;
use crate::maturity::Maturity;
use crate::strikes::Strikes;
use crate::time::UnixTime;
use crate::watch::Watch;

const MAX_SCORES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Learning,
    Monitor,
    /// Nothing is asked, learnt or alerted, as for an injured hand.
    Paused,
    Enforce,
}

impl Stage {
    pub fn name(self) -> &'static str {
        match self {
            Self::Learning => "learning",
            Self::Monitor => "monitor",
            Self::Paused => "paused",
            Self::Enforce => "enforce",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scored {
    pub at: UnixTime,
    pub score: f32,
    pub passed: bool,
    /// It missed under enforce, and its typist never passed a retype or gave a code.
    pub is_unclaimed: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Standing {
    /// An administrator's wish. It waits while the user is paused or relearning.
    pub enforced: bool,
    /// The profile was started anew, and has yet to mature.
    pub relearning: bool,
    /// From when, and until when.
    pub pause: Option<(UnixTime, UnixTime)>,
    /// The user's own threshold, in place of the configured one.
    pub threshold: Option<f32>,
    /// A copy of the profile's.
    pub maturity: Maturity,
    pub strikes: Strikes,
    pub alerts: Alerts,
    pub watch: Watch,
    /// Oldest first.
    pub scores: Vec<Scored>,
}

impl Standing {
    pub fn stage(&self, now: UnixTime) -> Stage {
        if self
            .pause
            .is_some_and(|(from, until)| (from..until).contains(&now))
        {
            Stage::Paused
        } else if self.enforced && !self.relearning {
            Stage::Enforce
        } else if self.relearning || self.maturity.is_reached() {
            Stage::Monitor
        } else {
            Stage::Learning
        }
    }

    /// Forgets a pause that is over, so that setting the clock back cannot revive it.
    pub fn end_lapsed_pause(&mut self, now: UnixTime) {
        self.pause.take_if(|(_, until)| *until <= now);
    }

    /// Takes over a profile's maturity. A user who was relearning returns to their stage with it.
    pub fn follow(&mut self, maturity: &Maturity) {
        self.maturity.clone_from(maturity);
        self.relearning &= !maturity.is_reached();
    }

    /// Starts over for a new profile. Until that matures, an enforced user is only monitored.
    pub fn start_relearning(&mut self) {
        self.relearning |= self.enforced || self.maturity.is_reached();
        self.maturity = Maturity::default();
        self.watch = Watch::default();
        self.strikes.clear();
        self.scores.clear();
    }

    pub(crate) fn add_score(&mut self, scored: Scored) {
        if self.scores.len() >= MAX_SCORES {
            self.scores.remove(0);
        }
        self.scores.push(scored);
    }
}
