//! A profile on its way to another machine: sealed, with the little that `status` shows of it.

use ksd_rhythm::maturity::Maturity;
use ksd_rhythm::{Keyboard, UnixTime};
use serde::{Deserialize, Serialize};

use crate::envelope::Enveloped;
use crate::record::Record;
use crate::seal::Sealed;

/// How such a file begins.
pub const SIGNATURE: &[u8] = b"ksdx";

#[derive(Serialize, Deserialize)]
pub struct Export {
    pub sealed: Sealed,
    maturity: Maturity,
    keyboards: Vec<(Keyboard, u32)>,
}

impl Enveloped for Export {
    const KIND: u8 = SIGNATURE[3];
}

impl Export {
    pub fn new(record: &Record, mut sealed: Sealed) -> Self {
        // What an old password opens has no business on another machine.
        sealed.previous = None;
        Self {
            sealed,
            maturity: record.standing.maturity.clone(),
            keyboards: record.keyboards.clone(),
        }
    }

    pub fn describe_in(self, record: &mut Record, now: UnixTime) {
        record.forget_profile();
        record.standing.follow(&self.maturity);
        record.keyboards = self.keyboards;
        record.has_profile = true;
        record.last_used = now;
    }
}
