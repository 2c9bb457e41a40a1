//! Runs the built `ksd-lab` on simulated typing, and on the public sets where they are at hand.

// Each test file uses its own share of these.
#![allow(dead_code)]

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use ksd_rhythm::Key;
use ksd_rhythm::simulated::Typist;
use serde_json::Value;
use tempfile::TempDir;

pub const HEADER: &str = "subject,session,sample,genuine,key,down_ms,up_ms\n";
pub const KEYS: [&str; 9] = [
    "KEY_Q",
    "KEY_W",
    "KEY_E",
    "KEY_R",
    "KEY_T",
    "KEY_Y",
    "KEY_U",
    "KEY_I",
    "KEY_ENTER",
];

/// The rows of one simulated typing. `name` is its subject, session, sample and genuine.
pub fn typing(typist: &mut Typist, name: &str) -> String {
    let keys: Vec<_> = (16..).map(Key).take(KEYS.len()).collect();
    let mut rows = String::new();
    for (stroke, key) in typist.strike(&keys).iter().zip(KEYS) {
        let [down, up] = [stroke.down, stroke.up.unwrap()].map(|at| at.0 as f64 / 1000.0);
        writeln!(rows, "{name},{key},{down:.1},{up:.1}").unwrap();
    }
    rows
}

/// A typing CSV of the simulated subjects `s1`, `s2` and so on.
pub fn simulated(subjects: u64, sessions: usize, typings: usize) -> String {
    let mut text = HEADER.to_owned();
    for subject in 1..=subjects {
        let mut typist = Typist::new(subject);
        for sample in 0..sessions * typings {
            text += &typing(
                &mut typist,
                &format!("s{subject},{},{sample},1", sample / typings),
            );
        }
    }
    text
}

/// A directory to run the lab in.
pub struct Lab(TempDir);

impl Lab {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let lab = Self(TempDir::new().unwrap());
        for (name, text) in files {
            std::fs::write(lab.path(name), text).unwrap();
        }
        lab
    }

    /// With the public sets under `DATA` and the committed left-out weights under `left-out`.
    pub fn with_public_data() -> Option<Self> {
        let lab_crate = Path::new(env!("CARGO_MANIFEST_DIR"));
        let usual = || lab_crate.join("../../../shared/data");
        let data = std::env::var_os("KSD_DATA").map_or_else(usual, PathBuf::from);
        let Ok(data) = data.canonicalize() else {
            eprintln!(
                "skipped: no public data at {}; set KSD_DATA",
                data.display()
            );
            return None;
        };
        let lab = Self::with(&[]);
        std::os::unix::fs::symlink(data, lab.path("DATA")).unwrap();
        std::os::unix::fs::symlink(lab_crate.join("left-out"), lab.path("left-out")).unwrap();
        Some(lab)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// What a command that succeeds prints.
    pub fn run(&self, arguments: &str) -> String {
        let output = self.output(arguments);
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    /// The message of a command that fails, and prints no result.
    pub fn error(&self, arguments: &str) -> String {
        let output = self.output(arguments);
        assert!(matches!(output.status.code(), Some(1 | 2)), "{output:?}");
        assert_eq!(output.stdout, b"");
        String::from_utf8(output.stderr).unwrap()
    }

    pub fn evaluate(&self, arguments: &str) -> Figures {
        let json = self.run(&format!("evaluate --json --resamples 0 {arguments}"));
        Figures(serde_json::from_str(&json).unwrap())
    }

    fn output(&self, arguments: &str) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ksd-lab"));
        command.args(arguments.split_whitespace());
        // Training's products are too small to gain from threads.
        command.env("RAYON_NUM_THREADS", "1");
        command.current_dir(&self.0).output().unwrap()
    }
}

#[derive(Debug, PartialEq)]
pub struct Figures(pub Value);

impl Figures {
    pub fn percent(&self, name: &str) -> f64 {
        100.0
            * self.0[name]
                .as_f64()
                .unwrap_or_else(|| panic!("no {name} in {self:?}"))
    }

    #[track_caller]
    pub fn assert(&self, name: &str, range: impl std::ops::RangeBounds<f64>) -> &Self {
        assert!(range.contains(&self.percent(name)), "{name} in {}", self.0);
        self
    }
}
