//! Commands, and waiting.

use std::process::Command;
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(90);

/// The exit status, and what the command wrote to both outputs.
pub fn sh_status(command: &str) -> (i32, String) {
    let script = format!("exec 2>&1\n{command}");
    let output = Command::new("sh").args(["-c", &script]).output().unwrap();
    (
        output.status.code().unwrap_or(-1),
        String::from_utf8_lossy(&output.stdout).into_owned(),
    )
}

#[track_caller]
pub fn sh(command: &str) -> String {
    let (status, output) = sh_status(&format!("set -e\n{command}"));
    assert_eq!(status, 0, "`{command}` failed:\n{output}");
    output
}

/// Asks until there is an answer. `None` after a minute and a half.
pub fn eventually<T>(mut ask: impl FnMut() -> Option<T>) -> Option<T> {
    let started = Instant::now();
    while started.elapsed() < PATIENCE {
        if let Some(answer) = ask() {
            return Some(answer);
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    None
}
