//! A PAM stack in two files, which may include each other.

#![no_main]

use std::sync::LazyLock;

use tempfile::TempDir;

static ROOT: LazyLock<TempDir> = LazyLock::new(|| tempfile::tempdir_in("/dev/shm").unwrap());

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    // An include must not lead out of the directory, to a device that never ends.
    if data.windows(2).any(|pair| pair == b".." || pair == b"//") {
        return;
    }
    let directory = ROOT.path().join("etc/pam.d");
    std::fs::create_dir_all(&directory).unwrap();
    let mut parts = data.split(|byte| *byte == 0);
    for name in ["a", "b"] {
        std::fs::write(directory.join(name), parts.next().unwrap_or_default()).unwrap();
    }
    let _ = ksd_admin::stack::analyse(ROOT.path(), "a");
});
