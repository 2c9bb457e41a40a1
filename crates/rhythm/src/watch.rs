//! Notices, over several logins, that someone else is typing.

use serde::{Deserialize, Serialize};

const ALLOWANCE: f32 = 1.0;
const WORST_SCORE: f32 = -4.0;
const LIMIT: f32 = 7.0;

/// A cumulative sum of how far scores fall short.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Watch {
    suspicion: f32,
}

impl Watch {
    /// True when the scores so far point to another typist. The sum then starts again.
    pub fn observe(&mut self, score: f32) -> bool {
        self.suspicion = (self.suspicion + ALLOWANCE - score.max(WORST_SCORE)).max(0.0);
        let alarmed = self.suspicion > LIMIT;
        if alarmed {
            self.suspicion = 0.0;
        }
        alarmed
    }
}
