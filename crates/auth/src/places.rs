//! Where ksd keeps things.

use std::path::{Path, PathBuf};

#[derive(Clone, Debug)]
pub struct Places {
    root: PathBuf,
}

impl Default for Places {
    fn default() -> Self {
        Self::under(Path::new("/"))
    }
}

impl Places {
    /// The usual places, with `root` standing for `/`.
    pub fn under(root: &Path) -> Self {
        Self { root: root.into() }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn config(&self) -> PathBuf {
        self.root.join("etc/ksd/config.toml")
    }

    pub fn state(&self) -> PathBuf {
        self.root.join("var/lib/ksd")
    }

    /// A directory for each user, named by number, so that a record follows a rename and no
    /// user's name is ever part of a path.
    pub fn users(&self) -> PathBuf {
        self.state().join("users")
    }

    /// A file for each enforced user, whose presence anyone can test.
    pub fn markers(&self) -> PathBuf {
        self.state().join("enforced")
    }

    /// Locks, and whatever cannot be written to the disk just now.
    pub fn runtime(&self) -> PathBuf {
        self.root.join("run/ksd")
    }

    pub fn helper_socket(&self) -> PathBuf {
        self.root.join("run/ksd-helper/socket")
    }
}
