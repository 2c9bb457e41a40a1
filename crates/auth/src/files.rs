//! Reading and creating files that root alone may have written, under a caller's hostile umask.

use std::fs::{self, DirBuilder, File, Metadata, OpenOptions, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::Path;

use nix::libc;
use nix::unistd::geteuid;

use crate::Fault;

pub const MAX_FILE_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Links {
    Follow,
    Refuse,
}

/// `None` only if the file is absent: an unreadable file is never taken for a missing one.
pub fn read(path: &Path, links: Links) -> Result<Option<Vec<u8>>, Fault> {
    let no_follow = if links == Links::Refuse {
        libc::O_NOFOLLOW
    } else {
        0
    };
    let mut options = OpenOptions::new();
    // Without O_NONBLOCK a FIFO in the file's place would hang the login.
    options
        .read(true)
        .custom_flags(libc::O_NONBLOCK | no_follow);
    let file = match options.open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        Err(error) if error.raw_os_error() == Some(libc::ELOOP) => {
            return Err(untrusted(path, "it is a symbolic link"));
        }
        opened => opened.map_err(Fault::io(path))?,
    };
    let metadata = file.metadata().map_err(Fault::io(path))?;
    if !metadata.is_file() {
        return Err(untrusted(path, "it is not a regular file"));
    }
    check_writers(path, &metadata)?;
    if metadata.len() > MAX_FILE_BYTES as u64 {
        let (path, limit) = (path.into(), MAX_FILE_BYTES);
        return Err(Fault::TooLarge { path, limit });
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    let read = file.take(metadata.len()).read_to_end(&mut bytes);
    read.map_err(Fault::io(path))?;
    Ok(Some(bytes))
}

/// Whether the directory is there. One that others could write to is a fault.
pub fn has_directory(path: &Path) -> Result<bool, Fault> {
    match fs::symlink_metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        Err(error) => Err(Fault::io(path)(error)),
        Ok(metadata) if !metadata.is_dir() => Err(untrusted(path, "it is not a directory")),
        Ok(metadata) => check_writers(path, &metadata).map(|()| true),
    }
}

pub fn ensure_directory(path: &Path, mode: u32) -> Result<(), Fault> {
    if path.is_dir() {
        return Ok(());
    }
    let created = DirBuilder::new().recursive(true).mode(mode).create(path);
    let directory = created.and_then(|()| File::open(path));
    directory
        .and_then(|d| claim(&d, mode))
        .map_err(Fault::io(path))?;
    path.parent().map_or(Ok(()), sync_directory)
}

/// Opens for writing, creating it if need be.
pub fn open_private(path: &Path) -> Result<File, Fault> {
    let mut options = OpenOptions::new();
    options.write(true).create(true).mode(0o600);
    let file = options.custom_flags(libc::O_NOFOLLOW).open(path);
    file.and_then(|file| claim(&file, 0o600).map(|()| file))
        .map_err(Fault::io(path))
}

pub fn sync_directory(path: &Path) -> Result<(), Fault> {
    let synced = File::open(path).and_then(|directory| directory.sync_all());
    synced.map_err(Fault::io(path))
}

/// Whether there was anything to remove. On a read-only disk, nothing is not an error.
pub fn remove(path: &Path) -> Result<bool, Fault> {
    let removed = match fs::symlink_metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(false),
        Ok(metadata) if metadata.is_dir() => fs::remove_dir_all(path),
        _ => fs::remove_file(path),
    };
    removed.map(|()| true).map_err(Fault::io(path))
}

/// su keeps its caller's group and umask.
fn claim(file: &File, mode: u32) -> io::Result<()> {
    if geteuid().is_root() {
        fchown(file, None, Some(0))?;
    }
    file.set_permissions(Permissions::from_mode(mode))
}

fn check_writers(path: &Path, metadata: &Metadata) -> Result<(), Fault> {
    if metadata.uid() != 0 && metadata.uid() != geteuid().as_raw() {
        Err(untrusted(path, "it does not belong to root"))
    } else if metadata.mode() & 0o022 != 0 {
        Err(untrusted(path, "others can write to it"))
    } else {
        Ok(())
    }
}

fn untrusted(path: &Path, why: &'static str) -> Fault {
    let path = path.into();
    Fault::Untrusted { path, why }
}
