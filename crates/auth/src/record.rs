//! The plain part of a user's record: enough for `status` and `tune` without the password.

use ksd_rhythm::alert::Alert;
use ksd_rhythm::{Keyboard, Profile, Standing, UnixTime};
use serde::{Deserialize, Serialize};

use crate::envelope::Enveloped;
use crate::store::Stored;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The user's name at their last login.
    pub name: String,
    pub enrolled: UnixTime,
    pub last_used: UnixTime,
    pub standing: Standing,
    /// Tells a profile that was lost from one that was never begun, or that expired.
    pub has_profile: bool,
    /// Each with its number of typings.
    pub keyboards: Vec<(Keyboard, u32)>,
    pub candidates: u32,
    /// The user was enrolled in their absence, and has yet to be told.
    pub is_untold: bool,
    /// An administrator chose monitor, which the fleet's groups do not overrule.
    pub is_held_in_monitor: bool,
    /// An administrator chose the candidate. It takes the password, so it waits for a login.
    pub adopts_candidate: bool,
    /// Since when the daily review has found enforcement waiting for the profile to mature.
    pub found_relearning: Option<UnixTime>,
    /// Since when it has found the profile past its expiry.
    pub found_idle: Option<UnixTime>,
}

impl Enveloped for Record {
    const KIND: u8 = b'r';
}

impl Stored for Record {
    const FILE_NAME: &str = "standing";
}

impl Record {
    pub fn new(name: &str, now: UnixTime) -> Self {
        Self {
            name: name.to_owned(),
            enrolled: now,
            last_used: now,
            standing: Standing::default(),
            has_profile: false,
            keyboards: Vec::new(),
            candidates: 0,
            is_untold: true,
            is_held_in_monitor: false,
            adopts_candidate: false,
            found_relearning: None,
            found_idle: None,
        }
    }

    /// Oldest first.
    pub fn alerts(&self) -> &[Alert] {
        self.standing.alerts.all()
    }

    /// Copies what may be known of a profile without its password.
    pub fn describe(&mut self, profile: &Profile) {
        let keyboards = profile.keyboards().iter();
        self.keyboards = keyboards
            .map(|(keyboard, history)| (keyboard.clone(), history.entries().len() as u32))
            .collect();
        self.candidates = profile.candidates() as u32;
        self.standing.follow(&profile.maturity);
    }

    pub fn forget_profile(&mut self) {
        self.has_profile = false;
        self.adopts_candidate = false;
        self.standing.scores.clear();
        self.describe(&Profile::default());
    }
}
