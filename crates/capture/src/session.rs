//! What logind knows of the session that this process is in.

use std::fs;
use std::os::unix::fs::MetadataExt;

use nix::sys::socket::{getsockopt, sockopt};

use crate::seat::Seat;

pub(crate) const DEFAULT_SEAT: &str = "seat0";

#[derive(Clone, Debug)]
pub struct Session {
    pub seat: String,
    /// Whose session it is, if logind knows it to be a remote one.
    pub remote_uid: Option<u32>,
    /// The account behind this process. `None` for a program of root's that nobody logged in to start.
    pub account: Option<u32>,
}

impl Session {
    /// Outside any session, as at a login prompt, this is the first seat and not remote.
    pub fn of_this_process() -> Self {
        let state = session_id(&text_of("/proc/self/cgroup"))
            .map(|id| text_of(&format!("/run/systemd/sessions/{id}")))
            .unwrap_or_default();
        // The kernel keeps the login's number through su and sudo. A daemon's children have none.
        let login_uid = text_of("/proc/self/loginuid")
            .parse()
            .ok()
            .filter(|uid| *uid != u32::MAX);
        let real_uid = Some(nix::unistd::getuid().as_raw()).filter(|uid| *uid != 0);
        // From 127 on, polkit runs PAM in a unit of root's, whose input is the asking user's socket.
        let peer_uid = || {
            let peer = getsockopt(&std::io::stdin(), sockopt::PeerCredentials).ok()?;
            Some(peer.uid()).filter(|uid| ![0, u32::MAX].contains(uid))
        };
        let owner = value_of(&state, "UID").and_then(|uid| uid.parse().ok());
        Self {
            seat: value_of(&state, "SEAT").unwrap_or(DEFAULT_SEAT).to_owned(),
            remote_uid: owner.filter(|_| value_of(&state, "REMOTE") == Some("1")),
            account: login_uid.or(real_uid).or_else(peer_uid),
        }
    }

    /// As a login program has it.
    pub(crate) fn at(seat: &str) -> Self {
        Self {
            seat: seat.to_owned(),
            remote_uid: None,
            account: None,
        }
    }

    /// False while somebody else has the seat, or nobody: one account's prompt has no business
    /// with another's typing. Login programs belong to no account, and without logind there is
    /// no telling, so then it is true.
    pub(crate) fn may_listen(&self) -> bool {
        let Some(uid) = self.account else {
            return true;
        };
        match Seat::named(&self.seat).map(|seat| seat.uid) {
            None => true,
            Some(Some(active)) => active == uid,
            // A console login is not registered with logind where pam_systemd is missing.
            Some(None) => {
                let console = fs::metadata(format!("/dev/{}", active_console()));
                console.is_ok_and(|console| console.uid() == uid)
            }
        }
    }
}

/// Such as `tty1`.
pub(crate) fn active_console() -> String {
    text_of("/sys/class/tty/tty0/active")
}

/// Empty if it cannot be read.
pub(crate) fn text_of(path: &str) -> String {
    String::from_utf8_lossy(&fs::read(path).unwrap_or_default())
        .trim()
        .to_owned()
}

/// From the `KEY=value` lines that logind and udev keep under /run.
pub(crate) fn value_of<'a>(lines: &'a str, key: &str) -> Option<&'a str> {
    lines
        .lines()
        .find_map(|line| line.strip_prefix(key)?.strip_prefix('='))
}

/// Only logind's own place for sessions counts: users can name cgroups as they like further down.
fn session_id(cgroups: &str) -> Option<&str> {
    let path = cgroups
        .lines()
        .find_map(|line| line.strip_prefix("0::/user.slice/"))?;
    let (_user_slice, scope) = path.split_once('/')?;
    let id = scope.strip_prefix("session-")?.strip_suffix(".scope")?;
    id.bytes()
        .all(|byte| byte.is_ascii_alphanumeric())
        .then_some(id)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_user_cannot_name_a_cgroup_into_a_session() {
        let under = |rest: &str| format!("0::/user.slice/user-1000.slice/{rest}\n");
        assert_eq!(session_id(&under("session-c4.scope")), Some("c4"));
        assert_eq!(
            session_id(&under("user@1000.service/session-4.scope")),
            None
        );
        assert_eq!(
            session_id(&under("session-1.scope/../session-4.scope")),
            None
        );
        assert_eq!(session_id("0::/system.slice/getty@tty1.service\n"), None);
    }
}
