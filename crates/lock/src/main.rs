//! ksd-lock: has ksd-helper listen, and then becomes the locker.
//!
//! The locker inherits the connection, so the helper listens until the user passes or the locker
//! ends, even if that forks into the background.

#![forbid(unsafe_code)]

use std::io::Write;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

use ksd_auth::Places;
use ksd_auth::helper::{Client, Request, Wire};
use nix::fcntl::{FcntlArg, FdFlag, fcntl};

const USAGE: &str = "Usage: ksd-lock LOCKER [ARGUMENT...]

Runs a screen locker, such as swaylock or i3lock, once ksd-helper is listening. See ksd-lock(1).";

fn main() -> ExitCode {
    let mut words = std::env::args_os().skip(1).skip_while(|word| word == "--");
    let locker = match words.next() {
        Some(word) if word == "--help" || word == "-h" => {
            println!("{USAGE}");
            return ExitCode::SUCCESS;
        }
        Some(word) if !word.as_encoded_bytes().starts_with(b"-") => word,
        _ => {
            warn(USAGE);
            return ExitCode::from(2);
        }
    };
    // Whatever goes wrong, the screen must still be locked.
    let _connection = announce_lock().inspect_err(|cause| warn(&format!("ksd-lock: {cause}")));
    let error = Command::new(&locker).args(words).exec();
    warn(&format!(
        "ksd-lock: cannot run {}: {error}",
        locker.display()
    ));
    ExitCode::from(127)
}

fn announce_lock() -> Result<Option<OwnedFd>, Box<dyn std::error::Error>> {
    let Some(client) = Client::open(&Places::default(), &Request::Lock, false)? else {
        return Ok(None);
    };
    let connection = OwnedFd::from(Wire::from(client));
    fcntl(connection.as_raw_fd(), FcntlArg::F_SETFD(FdFlag::empty()))?;
    Ok(Some(connection))
}

/// Unlike `eprintln!`, it survives a terminal that has gone.
fn warn(text: &str) {
    let _ = writeln!(std::io::stderr(), "{text}");
}
