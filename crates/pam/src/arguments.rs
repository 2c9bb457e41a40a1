//! The words after `pam_ksd.so` on a line of the stack.

use std::ffi::CStr;
use std::path::Path;

use ksd_auth::Places;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Capture,
    Verify,
}

pub struct Arguments {
    pub role: Option<Role>,
    pub places: Places,
    /// An unknown word is a fault, not something to skip.
    pub are_understood: bool,
}

impl Arguments {
    pub fn parse(words: &[&CStr]) -> Self {
        let (mut role, mut places, mut are_understood) = (None, Places::default(), true);
        for word in words {
            let word = word.to_str().unwrap_or_default();
            match (word, word.strip_prefix("root=").map(Path::new)) {
                ("capture", _) if role.is_none() => role = Some(Role::Capture),
                ("verify", _) if role.is_none() => role = Some(Role::Verify),
                (_, Some(root)) if root.is_absolute() => places = Places::under(root),
                _ => are_understood = false,
            }
        }
        Self {
            role,
            places,
            are_understood: are_understood && role.is_some(),
        }
    }
}
