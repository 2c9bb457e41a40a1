//! The machine's users and their records, as the commands need them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ksd_auth::config::Config;
use ksd_auth::helper::{Client, Request};
use ksd_auth::log::{Line, Priority};
use ksd_auth::record::Record;
use ksd_auth::seal::SealKey;
use ksd_auth::store::{Locked, Store};
use ksd_auth::{Places, Secret, User};
use syslog::{Facility, Formatter3164};

use crate::output::{Exit, Reply};

pub struct Machine {
    pub places: Places,
}

/// A user, whether or not they are enrolled.
pub struct Subject {
    pub name: String,
    pub store: Store,
}

impl Machine {
    pub fn at(root: &Path) -> Result<Self> {
        ensure!(root.is_dir(), "{} is not a directory", root.display());
        let machine = Self {
            places: Places::under(root),
        };
        ensure!(
            nix::unistd::geteuid().is_root() || !machine.is_this_one(),
            "this takes root; run it with sudo"
        );
        Ok(machine)
    }

    /// False under `--root`, where the running system's tools and log are not concerned.
    pub fn is_this_one(&self) -> bool {
        self.places
            .root()
            .canonicalize()
            .is_ok_and(|root| root == Path::new("/"))
    }

    /// /usr/lib and its like, and their directories for each architecture.
    pub fn library_directories(&self) -> impl Iterator<Item = PathBuf> {
        let tops =
            ["usr", "lib", "lib64", "usr/lib", "usr/lib64"].map(|d| self.places.root().join(d));
        let entries = tops
            .clone()
            .into_iter()
            .flat_map(|top| top.read_dir().into_iter().flatten().flatten());
        let multiarch =
            entries.filter(|entry| entry.file_name().to_string_lossy().contains("-linux-"));
        tops.into_iter().chain(multiarch.map(|entry| entry.path()))
    }

    /// `None` if no helper has been started.
    pub fn helper_answers(&self) -> Option<bool> {
        let pinged = Client::open(&self.places, &Request::Ping, false);
        pinged.transpose().map(|client| client.is_ok())
    }

    pub fn config(&self) -> Result<Config> {
        Ok(Config::load(&self.places)?)
    }

    pub fn user(&self, name: &str) -> Result<Subject> {
        let unknown = || Exit::NoSuchUser.because(format!("there is no user named {name:?}"));
        let user = User::named(name)?.ok_or_else(unknown)?;
        Ok(Subject {
            store: Store::new(&self.places, user.uid),
            name: user.name,
        })
    }

    /// Changes a record under its lock. `change` says what it did, and is saved if it did anything.
    pub fn update(
        &self,
        name: &str,
        change: impl FnOnce(&Locked, &mut Record) -> Result<Reply>,
    ) -> Result<Reply> {
        let user = self.user(name)?;
        user.record()?;
        let locked = user.store.lock()?;
        let mut record = user.record()?;
        let before = record.clone();
        let reply = change(&locked, &mut record)?;
        let marker_is_stale = record.standing.enforced != locked.is_marked_enforced();
        let is_unsaved = match marker_is_stale {
            true if record.standing.enforced => locked.save_with_marker(&record).map(|()| false)?,
            // A bad disk must not keep an administrator from letting an owner in.
            true => locked.save_with_marker(&record).is_err(),
            false => record != before,
        };
        if is_unsaved && let Some(fault) = locked.save_somewhere(&record)? {
            eprintln!(
                "ksd-admin: this holds only until a reboot, unless the disk recovers first: {fault}"
            );
        }
        Ok(reply)
    }

    /// Notes an administrator's change in syslog. A machine without one is no reason to fail.
    pub fn note(&self, user: &str, change: &str) {
        let _ = self.log(
            &Line::new(Priority::Notice)
                .with("user", user)
                .with("change", change),
        );
    }

    pub fn log(&self, line: &Line) -> Result<()> {
        let formatter = Formatter3164 {
            facility: Facility::LOG_AUTHPRIV,
            hostname: None,
            process: "ksd-admin".into(),
            pid: std::process::id(),
        };
        let socket = self.places.root().join("dev/log");
        let sent =
            syslog::unix_custom(formatter, &socket).and_then(|mut log| match line.priority {
                Priority::Alert => log.alert(&line.text),
                Priority::Error => log.err(&line.text),
                Priority::Warning => log.warning(&line.text),
                Priority::Notice => log.notice(&line.text),
                Priority::Info => log.info(&line.text),
            });
        sent.with_context(|| format!("could not write to syslog at {}", socket.display()))
    }
}

impl Subject {
    pub fn record(&self) -> Result<Record> {
        let name = &self.name;
        let start_again =
            || format!("{name}'s record is unusable (`ksd-admin remove {name}` erases it)");
        match self.store.load().with_context(start_again)? {
            Some(record) => Ok(record),
            None if self.store.is_marked_enforced() => {
                self.store.require().with_context(start_again)
            }
            None => Err(Exit::NoSuchUser.because(format!(
                "{name} is not enrolled; run `ksd-admin enroll {name}`"
            ))),
        }
    }

    pub fn key(&self, password: &Secret) -> Result<SealKey> {
        let name = &self.name;
        SealKey::for_profile_in(&self.store, password).with_context(|| {
            format!("{name}'s profile is unusable (`ksd-admin relearn {name}` starts anew)")
        })
    }
}
