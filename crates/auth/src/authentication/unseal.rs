//! From the password to the key, and to the opened profile.

use super::Inquiry;
use crate::seal::{SealKey, Sealed};
use crate::store::{Locked, Store};
use crate::{Answer, Fault, Opened, Unopened};

impl Inquiry {
    /// Where the case needs proof, that the password opens the current profile. It changes nothing.
    pub(super) fn check_proof(&mut self, answer: &mut Answer) -> Result<(), Fault> {
        if self.case.needs_proof {
            self.take_key_from(answer);
            self.derive_key()?;
        }
        self.recheck_proof()
    }

    pub(super) fn take_key_from(&mut self, answer: &mut Answer) {
        if let Some(Some(Ok(key))) = answer.key.take().map(|ahead| ahead.join()) {
            self.key = Some(key);
        }
    }

    /// The slow derivation comes before the lock.
    pub(super) fn lock_with_key<'a>(&mut self, store: &'a Store) -> Result<Locked<'a>, Fault> {
        self.derive_key()?;
        let locked = store.lock()?;
        // The profile may have been replaced while the lock was awaited.
        self.recheck_proof().map(|()| locked)
    }

    pub(super) fn open(&mut self, locked: &Locked) -> Result<Result<Opened, Unopened>, Fault> {
        let key = self.key()?;
        match Opened::load(locked, key)? {
            // The profile was created or replaced since the key was derived.
            Err(unopened) if unopened.salt().is_some_and(|salt| salt != key.salt()) => {
                let key = SealKey::derive(&self.password, unopened.salt())?;
                Opened::load(locked, self.key.insert(key))
            }
            loaded => Ok(loaded),
        }
    }

    pub(super) fn key(&self) -> Result<&SealKey, Fault> {
        self.key.as_ref().ok_or(Fault::Panic)
    }

    fn derive_key(&mut self) -> Result<(), Fault> {
        if self.key.is_none() {
            self.key = Some(SealKey::for_profile_in(&self.case.store, &self.password)?);
        }
        Ok(())
    }

    fn recheck_proof(&self) -> Result<(), Fault> {
        if !self.case.needs_proof {
            return Ok(());
        }
        let sealed: Sealed = self.case.store.load()?.ok_or(Fault::Unproven)?;
        let profile = self.key()?.open(&sealed.current)?;
        profile.map(drop).ok_or(Fault::Unproven)
    }
}
