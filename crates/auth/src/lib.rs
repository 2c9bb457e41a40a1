//! One authentication from start to end, and everything that it keeps on disk.
//!
//! [`Scope`] says whether an authentication is ksd's business. [`Authentication`] then says what
//! it needs next, and its caller does the asking, so no lock is ever held across a prompt.
//! The module comes in through [`FirstPrompt`] and [`Verification`], which choose whether that
//! runs in its own process or in the [`helper`].

#![forbid(unsafe_code)]

mod authentication;
mod caller;
pub mod codes;
pub mod config;
pub mod envelope;
pub mod export;
mod fault;
mod files;
mod first_prompt;
pub mod helper;
mod lock;
pub mod log;
mod notice;
mod opened;
mod places;
mod prompt;
pub mod record;
mod scope;
pub mod seal;
mod secret;
pub mod store;
mod user;
mod verification;

pub use authentication::{Authentication, Event, Outcome, Question, Step, Unfinished};
pub use caller::Caller;
pub use fault::Fault;
pub use files::MAX_FILE_BYTES;
pub use first_prompt::{Captured, FirstPrompt};
pub use notice::Notice;
pub use opened::{Opened, Unopened};
pub use places::Places;
pub use prompt::{Answer, Prompt};
pub use scope::{ADMIN_SERVICE, Case, Scope};
pub use secret::Secret;
pub use user::User;
pub use verification::Verification;

pub fn now() -> ksd_rhythm::UnixTime {
    let since_1970 = std::time::UNIX_EPOCH.elapsed();
    ksd_rhythm::UnixTime(since_1970.unwrap_or_default().as_secs())
}
