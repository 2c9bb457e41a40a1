//! What rsyslog has written for the authpriv facility since a scenario began.

use std::os::unix::net::UnixDatagram;

use crate::eventually;

const FILE: &str = "/var/log/auth.log";

pub struct Syslog {
    start: String,
}

impl Syslog {
    pub fn from_now() -> Self {
        Self { start: mark() }
    }

    /// ksd's own lines, each with the name of the program that wrote it.
    pub fn lines(&self) -> Vec<String> {
        let end = mark();
        let read = || {
            std::fs::read(FILE)
                .ok()
                .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
        };
        let text =
            eventually(|| read().filter(|text| text.contains(&end))).expect("rsyslog is running");
        let lines = text.split_once(&self.start).unwrap().1.lines();
        let ours = lines.filter(|line| {
            ["pam_ksd(", " ksd-admin[", " ksd-helper["]
                .iter()
                .any(|tag| line.contains(tag))
        });
        ours.map(|line| line.split_once(" guest ").unwrap().1.to_owned())
            .collect()
    }

    pub fn count(&self, text: &str) -> usize {
        self.lines()
            .iter()
            .filter(|line| line.contains(text))
            .count()
    }

    #[track_caller]
    pub fn has(&self, text: &str) {
        assert!(
            self.count(text) > 0,
            "no {text:?} in:\n{}",
            self.lines().join("\n")
        );
    }

    #[track_caller]
    pub fn lacks(&self, text: &str) {
        assert_eq!(
            self.count(text),
            0,
            "{text:?} in:\n{}",
            self.lines().join("\n")
        );
    }
}

/// Lines keep their order, so all that came before this mark is in the file once the mark is.
fn mark() -> String {
    let mark = format!("mark {:?}", std::time::Instant::now());
    let socket = UnixDatagram::unbound().unwrap();
    socket
        .send_to(format!("<86>rig: {mark}").as_bytes(), "/dev/log")
        .unwrap();
    mark
}
