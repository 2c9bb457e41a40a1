//! ksd-helper: listens and decides for the hosts in which pam_ksd cannot see for itself.

#![forbid(unsafe_code)]

mod clock;
mod conversation;
mod gate;
mod listening;
mod locks;
mod logind;
mod sittings;

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::process::ExitCode;
use std::sync::LazyLock;
use std::thread;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use ksd_auth::Places;
use ksd_auth::helper::{Reply, Wire, listen_at};
use ksd_auth::log::Line;
use nix::libc::{MCL_CURRENT, MCL_FUTURE, MCL_ONFAULT};
use nix::sys::mman::{MlockAllFlags, mlockall};
use sd_notify::NotifyState;

use crate::gate::Gate;
use crate::listening::Listening;
use crate::locks::Locks;
use crate::sittings::Sittings;

const WIPED_STACK_BYTES: usize = 96 * 1024;

/// Whatever is freed is wiped first, so no password or key event outlasts its use.
#[global_allocator]
static ALLOCATOR: zeroizing_alloc::ZeroAlloc<std::alloc::System> =
    zeroizing_alloc::ZeroAlloc(std::alloc::System);

#[derive(Default)]
struct Helper {
    places: Places,
    gate: Gate,
    listening: Listening,
    locks: Locks,
    sittings: Sittings,
}

static HELPER: LazyLock<Helper> = LazyLock::new(Helper::default);

fn main() -> ExitCode {
    let Err(error) = run();
    log(&Line::fault(&format!("{error:#}")));
    ExitCode::FAILURE
}

fn run() -> Result<std::convert::Infallible> {
    ensure!(
        std::env::args_os().len() == 1 && nix::unistd::geteuid().is_root(),
        "it takes no arguments, and is started by `systemctl start ksd-helper`; see ksd-helper(8)"
    );
    nix::sys::prctl::set_dumpable(false).context("could not forbid core dumps")?;
    mlockall(MlockAllFlags::from_bits_retain(
        MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT,
    ))
    .context("could not lock its memory")?;

    let helper = &*HELPER;
    let path = helper.places.helper_socket();
    let socket = listen_at(&path)
        .and_then(|s| fs::set_permissions(&path, Permissions::from_mode(0o666)).map(|()| s))
        .with_context(|| format!("could not listen at {}", path.display()))?;
    sd_notify::notify(&[NotifyState::Ready]).context("could not tell systemd")?;
    vital(move || accept(helper, &socket));
    vital(|| {
        loop {
            // If it keeps failing, systemd restarts the helper.
            let _ = sd_notify::notify(&[NotifyState::Watchdog]);
            helper.listening.beat(helper.sittings.expire());
        }
    });
    logind::follow(&helper.places, |sessions| {
        helper.listening.set_locked(sessions)
    })
    .context("lost logind")
}

/// Without any one of its threads the helper would hold keyboards for nothing, so it ends, and
/// systemd starts it anew.
fn vital(work: impl FnOnce() + Send + 'static) {
    thread::spawn(|| {
        let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
        std::process::exit(1);
    });
}

fn accept(helper: &'static Helper, socket: &UnixListener) {
    for wire in socket.incoming().map_while(Result::ok).map(Wire::from) {
        let admitted = wire.peer_uid().ok();
        match admitted.and_then(|uid| helper.gate.admit(uid, Instant::now())) {
            // Without a thread the connection closes, which says enough.
            Some(ticket) => drop(thread::Builder::new().spawn(move || {
                conversation::serve(helper, &wire.into(), ticket);
                zeroize::zeroize_stack::<WIPED_STACK_BYTES>();
            })),
            None => drop(wire.send(&Reply::Denied)),
        }
    }
}

/// systemd reads the priority off the front, and gives the line the authpriv facility.
fn log(line: &Line) {
    use std::io::Write;
    let text = format!("<{}>{}\n", line.priority as u8, line.text);
    // A log that cannot be written must not keep an owner out.
    let _ = std::io::stderr().write_all(text.as_bytes());
}
