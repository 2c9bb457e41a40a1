//! How a password was typed, and what follows from it.
//!
//! Nothing here does I/O or reads a clock, so the lab measures the very rules that the module runs.
//! Key events become a [`Typing`]; a [`Sitting`] judges it against a [`Profile`] (the sealed half of
//! a user's record) and a [`Standing`] (the plain half).

#![forbid(unsafe_code)]

/// Keys and timings must not reach a log through `{:?}`.
macro_rules! opaque_debug {
    ($($name:ident),+) => {$(
        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(concat!(stringify!($name), "(..)"))
            }
        }
    )+};
}

pub mod alert;
pub mod decision;
pub mod drift;
pub mod evidence;
pub mod features;
mod fit;
pub mod habit;
pub mod history;
pub mod key;
mod line;
pub mod maturity;
pub mod profile;
pub mod recording;
pub mod replay;
#[cfg(feature = "simulated")]
pub mod simulated;
pub mod spelling;
pub mod standing;
mod statistics;
pub mod strikes;
pub mod time;
pub mod typing;
pub mod verifier;
pub mod watch;

pub use decision::{Attempt, Decision, Finding, Next, Sitting};
pub use key::Key;
pub use profile::{Keyboard, Profile, Sample};
pub use recording::Recording;
pub use standing::{Stage, Standing};
pub use time::{Micros, UnixTime};
pub use typing::{Keystroke, Typing};
