//! What the scenarios are written in: a guest, its users, their hands, and a console to type at.

mod client;
mod console;
mod guest;
mod hand;
mod helper;
mod keyboard;
mod records;
mod sandbox;
mod shell;
mod syslog;
mod tracer;
mod user;

pub use client::{authenticates, authenticates_under};
pub use console::{Console, Shown};
pub use guest::Guest;
pub use hand::{Hand, People, Script};
pub use helper::{Helper, keyboards_of};
pub use keyboard::Keyboard;
pub use records::{Seeded, largest_gap_ms, recording_of, seed, stored_profile};
pub use sandbox::{ACCOUNT, SERVICE, Sandbox, released, typed_try};
pub use shell::{eventually, sh, sh_status};
pub use syslog::Syslog;
pub use tracer::{Steps, Tracer};
pub use user::User;

pub const PASSWORD: &str = "Correct horse 42";
