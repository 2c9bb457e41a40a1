//! The profile on disk: encrypted under the password, and padded so that its size says nothing.
//!
//! Timings and length would speed up cracking the password about fifty-fold (Song, Wagner and
//! Tian, 2001), so a copy of this file must give away no more than /etc/shadow does.

use std::alloc::System;

use argon2::{Algorithm, Argon2, Block, Params, Version};
use chacha20poly1305::aead::Aead;
use chacha20poly1305::{KeyInit, XChaCha20Poly1305};
use ksd_rhythm::Profile;
use serde::{Deserialize, Serialize};
use zeroize::{Zeroize, Zeroizing};

use crate::envelope::Enveloped;
use crate::secret::random;
use crate::store::{Store, Stored};
use crate::{Fault, Secret};

/// Part of the format. A guess costs more memory than against Debian's yescrypt, which takes 16 MiB.
const MEMORY_KIB: u32 = 19 * 1024;
const PASSES: u32 = 2;

/// Up to 32 MiB, glibc would keep the memory in the host's heap, once for each of its arenas.
/// The excess is never touched: it does not go through the allocator that wipes.
const RESERVED_KIB: usize = 33 * 1024;

/// Room for a full history of the longest password.
const PADDED_BYTES_PER_KEYBOARD: usize = 60 * 1024;

pub type Salt = [u8; 16];

pub struct SealKey {
    salt: Salt,
    key: Box<Zeroizing<[u8; 32]>>,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sealed {
    pub(crate) salt: Salt,
    pub(crate) current: Slot,
    /// The profile under the password before. A password that does not open a profile may be
    /// a wrong one that another module let through, so the profile is kept until the new matures.
    pub(crate) previous: Option<Slot>,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Slot {
    nonce: [u8; 24],
    #[serde(with = "serde_bytes")]
    ciphertext: Vec<u8>,
}

impl Enveloped for Sealed {
    const KIND: u8 = b'p';
}

impl Stored for Sealed {
    const FILE_NAME: &str = "profile";
    const MAY_WAIT_UNDER_RUN: bool = false;
}

impl SealKey {
    /// Takes tens of milliseconds. Where there is no profile yet, it is the key for a new one.
    pub fn for_profile_in(store: &Store, password: &Secret) -> Result<Self, Fault> {
        Self::derive(password, store.load::<Sealed>()?.map(|sealed| sealed.salt))
    }

    pub(crate) fn derive(password: &Secret, salt: Option<Salt>) -> Result<Self, Fault> {
        let salt = salt.map_or_else(random, Ok)?;
        let mut key = Box::new(Zeroizing::new([0; 32]));
        let no_memory = || Fault::System("get memory to derive the key");
        let mut blocks = allocator_api2::vec::Vec::new_in(System);
        blocks
            .try_reserve_exact(RESERVED_KIB)
            .map_err(|_| no_memory())?;
        blocks.resize(MEMORY_KIB as usize, Block::new());
        let derived = Params::new(MEMORY_KIB, PASSES, 1, None).and_then(|params| {
            let argon2 = Argon2::new(Algorithm::Argon2id, Version::V0x13, params);
            argon2.hash_password_into_with_memory(
                password.bytes(),
                &salt,
                &mut key[..],
                &mut blocks[..],
            )
        });
        blocks.iter_mut().zeroize();
        derived.map_err(|_| no_memory())?;
        Ok(Self { salt, key })
    }

    pub(crate) fn salt(&self) -> Salt {
        self.salt
    }

    pub(crate) fn seal(&self, profile: &Profile) -> Result<Slot, Fault> {
        let size = PADDED_BYTES_PER_KEYBOARD * profile.keyboards().len().max(1);
        let mut plain = postcard::to_extend(profile, Vec::with_capacity(size))
            .map(Zeroizing::new)
            .map_err(|_| Fault::System("encode the profile"))?;
        let padded = plain.len().next_multiple_of(size);
        plain.resize(padded, 0);
        let nonce = random()?;
        let ciphertext = (self.cipher().encrypt(&nonce.into(), &plain[..]))
            .map_err(|_| Fault::System("seal the profile"))?;
        Ok(Slot { nonce, ciphertext })
    }

    /// `None` means another password: the file's checksum has already ruled out damage.
    pub(crate) fn open(&self, slot: &Slot) -> Result<Option<Profile>, Fault> {
        let Ok(plain) = self
            .cipher()
            .decrypt(&slot.nonce.into(), &slot.ciphertext[..])
        else {
            return Ok(None);
        };
        let plain = Zeroizing::new(plain);
        postcard::from_bytes(&plain)
            .map_err(|_| Fault::System("parse the opened profile"))
            .map(Some)
    }

    fn cipher(&self) -> XChaCha20Poly1305 {
        XChaCha20Poly1305::new((&**self.key).into())
    }
}
