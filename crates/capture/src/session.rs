//! What logind knows of the session that this process is in.

use std::fs;

pub(crate) const DEFAULT_SEAT: &str = "seat0";

#[derive(Clone, Debug)]
pub struct Session {
    pub seat: String,
    pub is_remote: bool,
}

impl Session {
    /// Outside any session, as at a login prompt, this is the first seat and not remote.
    pub fn of_this_process() -> Self {
        let text =
            |path: &str| String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned();
        let state = session_id(&text("/proc/self/cgroup"))
            .map(|id| text(&format!("/run/systemd/sessions/{id}")))
            .unwrap_or_default();
        Self {
            seat: value_of(&state, "SEAT").unwrap_or(DEFAULT_SEAT).to_owned(),
            is_remote: value_of(&state, "REMOTE") == Some("1"),
        }
    }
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
