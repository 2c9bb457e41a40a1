//! What the module and `ksd-helper` say to each other.
//!
//! No [`Reply`] has a place for a key, a timing or a score.

mod client;
mod wire;

use serde::{Deserialize, Serialize};

use crate::{Caller, Notice, Step};
pub use client::Client;
pub use wire::{PULSE, Wire, decode, listen_at};

/// A connection begins with one of the first three. The rest follow `Prompt`, in their order.
#[derive(Serialize, Deserialize)]
pub enum Request {
    Ping,
    /// The caller's screen is locked until this connection closes, or they pass.
    Lock,
    /// A password is about to be asked for.
    Prompt(Caller, Typist),
    /// The prompt has returned. This has no reply.
    Password {
        text: Vec<u8>,
        code: Option<Vec<u8>>,
        /// The host had it already, and can ask nothing further.
        is_prefilled: bool,
    },
    /// The stack took the password.
    Verify,
    /// To the last [`Step::Ask`]. `None` if it went unanswered.
    Answer(Option<Vec<u8>>),
}

/// Whose keyboards a prompt concerns. Only root is taken at its word.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Typist {
    Remote,
    /// Those of whichever seat this account has.
    Account(u32),
    /// Those of this seat, while it shows a greeter or a locked screen.
    AtSeat(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reply {
    Ready,
    /// The helper has no part in this, as for a user who is not enrolled.
    Outside,
    /// The caller asks about somebody else, or too often, or has neither a seat nor use for a code.
    Denied,
    /// Sent on every [`PULSE`] until the real reply, so that slow is not taken for hung.
    Working,
    /// Any number of these come before a step.
    Tell(Notice),
    Step(Step),
}
