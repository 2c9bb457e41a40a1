//! A user's files: replaced atomically, under a lock, and under /run when the disk will not do.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use nix::errno::Errno;
use nix::sys::resource::{Resource, getrlimit};
use nix::unistd::{AccessFlags, eaccess};

use crate::envelope::{self, Enveloped};
use crate::files::{self, Links, MAX_FILE_BYTES};
use crate::lock::Lock;
use crate::record::Record;
use crate::secret::random;
use crate::{Fault, Places};

const DRAFT_PREFIX: &str = "draft-";

pub trait Stored: Enveloped {
    const FILE_NAME: &str;
    /// Whether a later copy of it can be under /run.
    const MAY_WAIT_UNDER_RUN: bool = true;
}

#[derive(Clone, Debug)]
pub struct Store {
    places: Places,
    uid: u32,
}

/// The right to change a user's files. Never hold it across a prompt.
pub struct Locked<'a> {
    store: &'a Store,
    lock: Lock,
}

impl Store {
    pub fn new(places: &Places, uid: u32) -> Self {
        let places = places.clone();
        Self { places, uid }
    }

    /// The stores that have a directory or a marker, by user number.
    pub fn all(places: &Places) -> Result<Vec<Self>, Fault> {
        let mut uids = numbers_in(&places.users())?;
        uids.extend(numbers_in(&places.markers())?);
        uids.sort_unstable();
        uids.dedup();
        Ok(uids.into_iter().map(|uid| Self::new(places, uid)).collect())
    }

    pub fn uid(&self) -> u32 {
        self.uid
    }

    pub fn path_of<T: Stored>(&self) -> PathBuf {
        self.directory().join(T::FILE_NAME)
    }

    /// `None` if there is no such file. Needs no lock, as files are only ever replaced whole.
    pub fn load<T: Stored>(&self) -> Result<Option<T>, Fault> {
        if !files::has_directory(&self.directory())? {
            return Ok(None);
        }
        let read = |path: &Path| match files::read(path, Links::Refuse)? {
            Some(bytes) => envelope::decode(&bytes, path).map(Some),
            None => Ok(None),
        };
        let Some((on_disk, generation)) = read(&self.path_of::<T>())? else {
            return Ok(None);
        };
        Ok(Some(match read(&self.runtime().join(T::FILE_NAME))? {
            Some((later, its_generation)) if its_generation > generation => later,
            _ => on_disk,
        }))
    }

    pub fn require<T: Stored>(&self) -> Result<T, Fault> {
        self.load()?
            .ok_or_else(|| Fault::Missing(self.path_of::<T>()))
    }

    /// It takes no descriptor and no privilege, so no limit of the caller's can hide it.
    pub fn is_marked_enforced(&self) -> bool {
        match fs::symlink_metadata(self.marker()) {
            Ok(_) => true,
            Err(error) => matches!(
                error.kind(),
                ErrorKind::OutOfMemory | ErrorKind::Interrupted
            ),
        }
    }

    /// Whether a sandbox keeps this process from storing a strike or spending a code anywhere.
    pub(crate) fn is_read_only(&self) -> bool {
        let runtime = self.places.runtime();
        let nearest = runtime.ancestors().find(|directory| directory.exists());
        nearest.is_some_and(|d| eaccess(d, AccessFlags::W_OK) == Err(Errno::EROFS))
    }

    /// Whether the marker was made for a user of this name.
    pub(crate) fn is_marked_for(&self, name: &str) -> Result<bool, Fault> {
        let content = files::read(&self.marker(), Links::Refuse)?;
        Ok(content.is_some_and(|content| content == name.as_bytes()))
    }

    pub fn lock(&self) -> Result<Locked<'_>, Fault> {
        // With a limit between two sizes of the record, a caller could choose which writes fail.
        if getrlimit(Resource::RLIMIT_FSIZE).is_ok_and(|(soft, _)| soft < MAX_FILE_BYTES as _) {
            return Err(Fault::FileSizeLimit);
        }
        files::ensure_directory(&self.places.runtime(), 0o700)?;
        files::has_directory(&self.places.runtime())?;
        files::ensure_directory(&self.runtime(), 0o700)?;
        let lock = Lock::acquire(&self.runtime().join("lock"))?;
        for directory in [self.directory(), self.runtime()] {
            for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
                if entry
                    .file_name()
                    .as_encoded_bytes()
                    .starts_with(DRAFT_PREFIX.as_bytes())
                {
                    // Where it cannot be deleted, it cannot be renamed either.
                    let _ = fs::remove_file(entry.path());
                }
            }
        }
        Ok(Locked { store: self, lock })
    }

    fn directory(&self) -> PathBuf {
        self.places.users().join(self.uid.to_string())
    }

    fn runtime(&self) -> PathBuf {
        self.places.runtime().join(self.uid.to_string())
    }

    fn marker(&self) -> PathBuf {
        self.places.markers().join(self.uid.to_string())
    }
}

impl std::ops::Deref for Locked<'_> {
    type Target = Store;

    fn deref(&self) -> &Store {
        self.store
    }
}

impl Locked<'_> {
    pub fn save<T: Stored>(&self, content: &T) -> Result<(), Fault> {
        files::ensure_directory(&self.places.state(), 0o711)?;
        files::ensure_directory(&self.places.users(), 0o700)?;
        files::ensure_directory(&self.directory(), 0o700)?;
        self.replace(&self.directory(), content)?;
        self.check_lock()?;
        files::remove(&self.runtime().join(T::FILE_NAME)).map(drop)
    }

    /// Quick, and lasts until the next boot or the next [`Self::save`].
    pub fn save_until_reboot<T: Stored>(&self, content: &T) -> Result<(), Fault> {
        const { assert!(T::MAY_WAIT_UNDER_RUN) };
        self.replace(&self.runtime(), content)
    }

    /// A full or read-only disk must not cost a strike or revive a code. Gives the disk's fault
    /// if the content had to go under /run.
    pub fn save_somewhere<T: Stored>(&self, content: &T) -> Result<Option<Fault>, Fault> {
        match self.save(content) {
            Ok(()) => Ok(None),
            Err(fault) if !self.path_of::<T>().exists() => Err(fault),
            Err(fault) => self.save_until_reboot(content).map(|()| Some(fault)),
        }
    }

    /// Saves the record with its marker, in the order that never leaves a marker without cause.
    pub fn save_with_marker(&self, record: &Record) -> Result<(), Fault> {
        if !record.standing.enforced {
            files::remove(&self.marker())?;
            return self.save(record);
        }
        self.save(record)?;
        files::ensure_directory(&self.places.markers(), 0o711)?;
        let mut marker = files::open_private(&self.marker())?;
        (marker.set_len(0))
            .and_then(|()| marker.write_all(record.name.as_bytes()))
            .and_then(|()| marker.sync_all())
            .map_err(Fault::io(&self.marker()))?;
        files::sync_directory(&self.places.markers())
    }

    pub fn remove<T: Stored>(&self) -> Result<bool, Fault> {
        files::remove(&self.runtime().join(T::FILE_NAME))?;
        files::remove(&self.path_of::<T>())
    }

    /// Whether there was anything to remove.
    pub fn remove_everything(self) -> Result<bool, Fault> {
        let removed = files::remove(&self.marker())? | files::remove(&self.directory())?;
        files::remove(&self.runtime())?;
        Ok(removed)
    }

    fn replace<T: Stored>(&self, directory: &Path, content: &T) -> Result<(), Fault> {
        let bytes = envelope::encode(content, self.generation::<T>().saturating_add(1))?;
        let name = format!("{DRAFT_PREFIX}{:016x}", u64::from_le_bytes(random()?));
        let (draft, target) = (directory.join(name), directory.join(T::FILE_NAME));
        let replaced = files::open_private(&draft).and_then(|mut file| {
            let written = file.write_all(&bytes).and_then(|()| file.sync_data());
            written.map_err(Fault::io(&target))?;
            self.check_lock()?;
            fs::rename(&draft, &target).map_err(Fault::io(&target))
        });
        if replaced.is_err() {
            let _ = fs::remove_file(&draft);
        }
        replaced.and_then(|()| files::sync_directory(directory))
    }

    fn generation<T: Stored>(&self) -> u64 {
        if !T::MAY_WAIT_UNDER_RUN {
            return 0;
        }
        let of = |directory: PathBuf| {
            let path = directory.join(T::FILE_NAME);
            let bytes = files::read(&path, Links::Refuse).ok()??;
            Some(envelope::unwrap(&bytes, T::KIND, &path).ok()?.0)
        };
        of(self.directory()).max(of(self.runtime())).unwrap_or(0)
    }

    fn check_lock(&self) -> Result<(), Fault> {
        self.lock.is_current().then_some(()).ok_or(Fault::LockLost)
    }
}

fn numbers_in(directory: &Path) -> Result<Vec<u32>, Fault> {
    match fs::read_dir(directory) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        Err(error) => Err(Fault::io(directory)(error)),
        Ok(entries) => Ok((entries.flatten())
            .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
            .collect()),
    }
}
