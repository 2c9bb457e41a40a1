//! ksd-helper under its own unit, for as long as a scenario wants it.

use crate::{sh, sh_status};

/// Dropping it stops the unit.
pub struct Helper(());

impl Helper {
    pub fn start() -> Self {
        let helper = Self(());
        sh("systemctl start ksd-helper");
        helper
    }

    pub fn process(&self) -> String {
        sh("pgrep -x ksd-helper").trim().into()
    }

    /// The input devices that it has open, once it has had a beat in which to open or close them.
    pub fn keyboards(&self) -> usize {
        std::thread::sleep(std::time::Duration::from_secs(1));
        keyboards_of(&self.process())
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        sh_status("pkill -CONT -x ksd-helper; systemctl stop ksd-helper");
    }
}

pub fn keyboards_of(process: &str) -> usize {
    let descriptors = std::fs::read_dir(format!("/proc/{process}/fd")).unwrap();
    let targets = descriptors.filter_map(|entry| entry.ok()?.path().read_link().ok());
    targets
        .filter(|target| target.starts_with("/dev/input"))
        .count()
}
