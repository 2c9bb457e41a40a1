//! A record with its profile unsealed, and what it means when the password does not open it.

use ksd_rhythm::decision::Account;
use ksd_rhythm::{Profile, UnixTime};

use crate::Fault;
use crate::record::Record;
use crate::seal::{Salt, SealKey, Sealed, Slot};
use crate::store::{Locked, Store};

pub struct Opened {
    pub record: Record,
    pub profile: Profile,
    previous: Option<Slot>,
}

/// A record whose profile this password does not open, or that has none.
pub struct Unopened {
    pub record: Record,
    sealed: Option<Sealed>,
}

impl Opened {
    pub fn load(store: &Store, key: &SealKey) -> Result<Result<Self, Unopened>, Fault> {
        let mut record: Record = store.require()?;
        let sealed = match store.load::<Sealed>()? {
            Some(sealed) => sealed,
            None if record.has_profile => return Err(Fault::Missing(store.path_of::<Sealed>())),
            None => {
                return Ok(Err(Unopened {
                    record,
                    sealed: None,
                }));
            }
        };
        let (profile, previous) = if let Some(profile) = key.open(&sealed.current)? {
            (profile, sealed.previous)
        } else if let Some(Some(profile)) =
            sealed.previous.as_ref().map(|p| key.open(p)).transpose()?
        {
            // The earlier password is back, or never left, and so is all that went with it.
            record.standing.relearning = false;
            (profile, None)
        } else {
            let sealed = Some(sealed);
            return Ok(Err(Unopened { record, sealed }));
        };
        record.has_profile = true;
        record.describe(&profile);
        Ok(Ok(Self {
            record,
            profile,
            previous,
        }))
    }

    pub fn account(&mut self, default_threshold: f32, now: UnixTime) -> Account<'_> {
        Account {
            standing: &mut self.record.standing,
            profile: &mut self.profile,
            default_threshold,
            now,
        }
    }

    /// Carries out an administrator's choice of the candidate, if there is one.
    pub(crate) fn adopt_if_chosen(&mut self, default_threshold: f32) -> bool {
        let chosen = std::mem::take(&mut self.record.adopts_candidate);
        if chosen {
            let threshold = self.record.standing.threshold.unwrap_or(default_threshold);
            self.profile = self.profile.adopt_candidates(threshold);
            self.record.standing.start_relearning();
            self.record.describe(&self.profile);
        }
        chosen
    }

    /// The record is the caller's to save, afterwards.
    pub fn save_profile(&mut self, locked: &Locked, key: &SealKey) -> Result<(), Fault> {
        let previous = self.previous.clone();
        locked.save(&Sealed {
            salt: key.salt(),
            current: key.seal(&self.profile)?,
            previous: previous.filter(|_| !self.profile.maturity.is_reached()),
        })?;
        self.record.has_profile = true;
        self.record.describe(&self.profile);
        Ok(())
    }
}

impl Unopened {
    pub(crate) fn salt(&self) -> Option<Salt> {
        self.sealed.as_ref().map(|sealed| sealed.salt)
    }

    pub fn has_other_password(&self) -> bool {
        self.sealed.is_some()
    }

    /// An empty profile for the new password. Nothing is saved yet.
    pub fn start_anew(self) -> Opened {
        let Self { mut record, sealed } = self;
        record.standing.start_relearning();
        record.forget_profile();
        Opened {
            record,
            profile: Profile::default(),
            // A run of stray passwords must not push out the profile that was in real use.
            previous: sealed.map(|sealed| sealed.previous.unwrap_or(sealed.current)),
        }
    }
}
