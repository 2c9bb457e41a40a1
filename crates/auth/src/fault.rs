//! What can go wrong on the machine's side. No message holds anything that was typed.

use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("{} is not trusted: {why}", path.display())]
    Untrusted { path: PathBuf, why: &'static str },
    #[error("{} is damaged: {why}", path.display())]
    Corrupt { path: PathBuf, why: &'static str },
    #[error("{} has format {version}, which takes a newer ksd", path.display())]
    Newer { path: PathBuf, version: u16 },
    #[error("{} is larger than the limit of {limit} bytes", path.display())]
    TooLarge { path: PathBuf, limit: usize },
    #[error("{} is missing", .0.display())]
    Missing(PathBuf),
    #[error("{}: {message}", path.display())]
    Config { path: PathBuf, message: String },
    #[error("another process kept the record locked")]
    Busy,
    #[error("this process stalled, and another took over the record's lock")]
    LockLost,
    #[error("the caller's file size limit is too low to keep a record")]
    FileSizeLimit,
    #[error("ksd-helper {0}")]
    Helper(&'static str),
    #[error("the password does not open the profile, and only root may start another")]
    Unproven,
    #[error("could not {0}")]
    System(&'static str),
    #[error("the module's arguments must be `capture` or `verify`, and at most root=/DIRECTORY")]
    Arguments,
    #[error("internal error")]
    Panic,
}

impl Fault {
    pub(crate) fn io<E: Into<io::Error>>(path: &Path) -> impl Fn(E) -> Self {
        move |cause| Self::Io {
            path: path.into(),
            cause: cause.into(),
        }
    }
}
