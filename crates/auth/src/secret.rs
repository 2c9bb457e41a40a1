//! Bytes that were typed at a hidden prompt, and fresh random ones.

use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use crate::Fault;

/// Wiped on drop, compared in constant time, and without `Debug`.
#[derive(Clone)]
pub struct Secret(Zeroizing<Vec<u8>>);

impl Secret {
    pub fn new(bytes: &[u8]) -> Self {
        Self(Zeroizing::new(bytes.to_vec()))
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// Whether it has too few characters for its rhythm to tell people apart well.
    pub fn is_short(&self) -> bool {
        let characters = String::from_utf8_lossy(&self.0).chars().count();
        characters < ksd_rhythm::typing::ADVISED_CHARACTERS
    }
}

impl PartialEq for Secret {
    fn eq(&self, other: &Self) -> bool {
        self.0.ct_eq(&other.0).into()
    }
}

pub(crate) fn random<const N: usize>() -> Result<[u8; N], Fault> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(|_| Fault::System("get random bytes"))?;
    Ok(bytes)
}
