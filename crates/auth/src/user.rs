//! The account behind a name, from whichever source NSS has.

use std::ffi::CString;

use nix::unistd::{self, Gid, Group, Uid};

use crate::Fault;

#[derive(Clone, Debug)]
pub struct User {
    /// As the account database spells it.
    pub name: String,
    pub uid: u32,
    gid: Gid,
}

impl User {
    pub fn named(name: &str) -> Result<Option<Self>, Fault> {
        Self::found(unistd::User::from_name(name))
    }

    pub fn numbered(uid: u32) -> Result<Option<Self>, Fault> {
        Self::found(unistd::User::from_uid(Uid::from_raw(uid)))
    }

    /// A group that cannot be looked up has no members: it neither exempts nor enrols anybody.
    pub fn is_in_any(&self, groups: &[String]) -> bool {
        if groups.is_empty() {
            return false;
        }
        let name = CString::new(self.name.as_str()).unwrap_or_default();
        let own = unistd::getgrouplist(&name, self.gid).unwrap_or_default();
        let mut named = groups
            .iter()
            .filter_map(|group| Group::from_name(group).ok()?);
        named.any(|group| own.contains(&group.gid))
    }

    fn found(entry: nix::Result<Option<unistd::User>>) -> Result<Option<Self>, Fault> {
        let entry = entry.map_err(|_| Fault::System("look the user up"))?;
        Ok(entry.map(|entry| Self {
            name: entry.name,
            uid: entry.uid.as_raw(),
            gid: entry.gid,
        }))
    }
}
