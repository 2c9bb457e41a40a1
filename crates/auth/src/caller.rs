//! Who is asking for an authentication, and from where.

use std::fs;

use serde::{Deserialize, Serialize};

const MAX_ANCESTORS: usize = 64;

/// PAM's items. One that is unset is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Caller {
    pub user: String,
    pub service: String,
    pub tty: String,
    pub remote_host: String,
}

impl Caller {
    /// A reason to leave the keyboards closed, and no more: a caller can feign it or shed it.
    /// sudo sets no remote host under ssh, and `SSH_*` in the environment proves nothing.
    pub(crate) fn is_plainly_remote(&self) -> bool {
        !matches!(self.remote_host.as_str(), "" | "localhost") || descends_from_sshd()
    }
}

fn descends_from_sshd() -> bool {
    let ancestors = std::iter::successors(process("self"), |(_, parent)| process(parent));
    (ancestors.take(MAX_ANCESTORS)).any(|(name, _)| name == "sshd" || name == "sshd-session")
}

/// A process's name, and its parent's number.
fn process(id: &str) -> Option<(String, String)> {
    let stat = fs::read(format!("/proc/{id}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    let (name, rest) = stat.split_once('(')?.1.rsplit_once(") ")?;
    Some((name.to_owned(), rest.split(' ').nth(1)?.to_owned()))
}
