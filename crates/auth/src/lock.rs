//! One writer at a time for a user's files, even if that writer is stopped.
//!
//! Whoever runs `su` can stop it while it holds the lock. A waiter therefore takes the lock over
//! from a holder that has stalled, by replacing the lock file. The old holder is fenced off: it
//! checks the lock between writing a draft and renaming it, and each new holder deletes drafts.

use std::fs::{self, File, TryLockError};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use crate::{Fault, files};

const STALLED_AFTER: Duration = Duration::from_secs(5);
const GIVE_UP_AFTER: Duration = Duration::from_secs(30);
const RETRY_AFTER: Duration = Duration::from_millis(3);

pub struct Lock {
    file: File,
    path: PathBuf,
}

impl Lock {
    pub fn acquire(path: &Path) -> Result<Self, Fault> {
        let started = Instant::now();
        loop {
            let lock = Self {
                file: files::open_private(path)?,
                path: path.into(),
            };
            if lock.wait(started)? {
                // The time tells waiters that the lock has changed hands.
                let stamped = lock.file.set_modified(SystemTime::now());
                return stamped.map(|()| lock).map_err(Fault::io(path));
            }
        }
    }

    /// False once another process has taken the lock over.
    pub fn is_current(&self) -> bool {
        let inode = |metadata: fs::Metadata| metadata.ino();
        let (own, named) = (self.file.metadata(), fs::symlink_metadata(&self.path));
        own.map(inode)
            .is_ok_and(|own| named.map(inode).is_ok_and(|named| named == own))
    }

    /// False if the lock file was replaced, by this process or another, and must be opened anew.
    fn wait(&self, started: Instant) -> Result<bool, Fault> {
        let stamp = || self.file.metadata().and_then(|m| m.modified()).ok();
        let (mut holder, mut held_since) = (None, Instant::now());
        loop {
            match self.file.try_lock() {
                Ok(()) => return Ok(self.is_current()),
                Err(TryLockError::Error(error)) => return Err(Fault::io(&self.path)(error)),
                Err(TryLockError::WouldBlock) if !self.is_current() => return Ok(false),
                Err(TryLockError::WouldBlock) => {}
            }
            if holder != stamp() {
                (holder, held_since) = (stamp(), Instant::now());
            } else if held_since.elapsed() > STALLED_AFTER {
                // Another waiter may have been quicker, which comes to the same.
                let _ = fs::remove_file(&self.path);
                return Ok(false);
            }
            if started.elapsed() > GIVE_UP_AFTER {
                return Err(Fault::Busy);
            }
            std::thread::sleep(RETRY_AFTER);
        }
    }
}
