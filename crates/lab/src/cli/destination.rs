//! A file that a command is to write.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

/// It is claimed before the work begins, so that a bad path shows at once. The file appears whole or
/// not at all, and only its owner can read it, since it tells what people typed and how.
pub struct Destination {
    path: PathBuf,
    may_replace: bool,
}

impl Destination {
    /// `taken` are the command's other files, which not even --force may replace.
    pub fn claim(path: &Path, may_replace: bool, taken: &[PathBuf]) -> Result<Self> {
        let name = path.display();
        let resolved = |path: &Path| {
            path.canonicalize()
                .or_else(|_| std::path::absolute(path))
                .ok()
        };
        ensure!(
            taken.iter().all(|other| resolved(other) != resolved(path)),
            "{name} is named twice; write to another file"
        );
        if let Ok(found) = fs::symlink_metadata(path) {
            ensure!(found.is_file(), "{name} exists, and is not a plain file");
            ensure!(may_replace, "{name} exists; add --force to replace it");
        }
        let path = path.to_owned();
        let destination = Self { path, may_replace };
        destination.draft()?;
        Ok(destination)
    }

    pub fn write(self, bytes: &[u8]) -> Result<()> {
        let mut draft = self.draft()?;
        draft
            .write_all(bytes)
            .with_context(|| self.cannot_write())?;
        let placed = match self.may_replace {
            true => draft.persist(&self.path),
            false => draft.persist_noclobber(&self.path),
        };
        placed
            .map(drop)
            .map_err(|e| e.error)
            .with_context(|| self.cannot_write())
    }

    fn draft(&self) -> Result<NamedTempFile> {
        let folder = self.path.parent().unwrap_or(Path::new("."));
        NamedTempFile::new_in(folder).with_context(|| self.cannot_write())
    }

    fn cannot_write(&self) -> String {
        format!("cannot write {}", self.path.display())
    }
}
