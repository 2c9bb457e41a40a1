//! A private root and PAM stack on the build machine, whose own set-up is never touched.
//!
//! There are no key events here. What needs them runs in the guest, or enters just below the
//! module, with a recording.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Once;

use ksd_auth::record::Record;
use ksd_auth::store::Store;
use ksd_auth::{Answer, Authentication, Caller, Event, Places, Scope, Secret, Step};
use tempfile::TempDir;

use crate::{Hand, PASSWORD, Script, Seeded, authenticates_under, recording_of, seed};

pub const SERVICE: &str = "ksd-test";

/// An account that every Linux system has. It is only ever looked up.
pub const ACCOUNT: &str = "nobody";

pub struct Sandbox {
    root: TempDir,
    pub owner: Hand,
}

/// A file of the release build, which is brought up to date first.
pub fn released(name: &str) -> PathBuf {
    static BUILD: Once = Once::new();
    let top = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    BUILD.call_once(|| {
        assert!(
            Command::new("make")
                .arg("-sC")
                .arg(&top)
                .output()
                .unwrap()
                .status
                .success()
        )
    });
    let target = std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into());
    top.join(target)
        .join("release")
        .join(name)
        .canonicalize()
        .unwrap()
}

/// One try as the module would make it after hearing `script`, with its log lines.
pub fn typed_try(places: &Places, password: &str, script: &Script) -> (Step, Vec<String>) {
    let caller = Caller {
        user: ACCOUNT.into(),
        service: SERVICE.into(),
        ..Caller::default()
    };
    let scope = Scope::of(&caller, places);
    let recording = recording_of(script);
    let answer = Answer::recorded(Secret::new(password.as_bytes()), || Some(recording));
    let (mut authentication, step) = Authentication::begin(caller, scope, Some(answer));
    let text = |event| {
        if let Event::Log(line) = event {
            Some(line.text)
        } else {
            None
        }
    };
    (
        step,
        authentication
            .take_events()
            .into_iter()
            .filter_map(text)
            .collect(),
    )
}

impl Sandbox {
    /// Its stack takes any password for the right one.
    pub fn new() -> Self {
        Self::inside(&std::env::temp_dir())
    }

    pub fn inside(directory: &Path) -> Self {
        let sandbox = Self {
            root: tempfile::tempdir_in(directory).unwrap(),
            owner: Hand::simulated(1, PASSWORD),
        };
        sandbox.write_stack(&released("libpam_ksd.so"), "pam_permit.so");
        sandbox
    }

    pub fn write_stack(&self, module: &Path, password_module: &str) {
        let (module, root) = (module.display(), self.root().display());
        self.write(
            &format!("etc/pam.d/{SERVICE}"),
            &format!(
                "auth [auth_err=die default=ignore] {module} capture root={root}\n\
             auth [success=1 default=ignore] {password_module}\n\
             auth requisite pam_deny.so\nauth required pam_permit.so\n\
             auth [success=ok ignore=ignore default=die] {module} verify root={root}\n"
            ),
        );
    }

    pub fn write(&self, path: &str, text: &str) {
        use std::os::unix::fs::PermissionsExt;
        let path = self.root().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        fs::set_permissions(path, PermissionsExt::from_mode(0o644)).unwrap();
    }

    pub fn root(&self) -> &Path {
        self.root.path()
    }

    pub fn places(&self) -> Places {
        Places::under(self.root())
    }

    pub fn store(&self) -> Store {
        Store::new(
            &self.places(),
            ksd_auth::User::named(ACCOUNT).unwrap().unwrap().uid,
        )
    }

    pub fn record(&self) -> Record {
        self.store().require().unwrap()
    }

    /// With thirty typings of [`PASSWORD`], and codes.
    pub fn enrol(&mut self, enforced: bool) -> Seeded {
        let typings: Vec<_> = (0..30).map(|_| self.owner.typing()).collect();
        seed(&self.store(), ACCOUNT, PASSWORD, &typings, enforced)
    }

    /// Through libpam and the module, giving up once the answers run out.
    pub fn authenticates(&self, answers: &[&str]) -> bool {
        let mut answers = answers.iter();
        let stacks = self.root().join("etc/pam.d");
        authenticates_under(Some(&stacks), SERVICE, ACCOUNT, |_| {
            answers.next().map(|a| a.to_string())
        })
    }

    /// The exit status, and both outputs.
    pub fn admin(&self, arguments: &str) -> (i32, String) {
        let mut admin = Command::new(released("ksd-admin"));
        admin
            .current_dir(self.root())
            .arg("--root")
            .arg(self.root())
            .args(arguments.split(' '));
        let output = admin.output().unwrap();
        (
            output.status.code().unwrap(),
            String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        )
    }

    #[track_caller]
    pub fn admin_json(&self, arguments: &str) -> serde_json::Value {
        let (status, output) = self.admin(&format!("--json {arguments}"));
        assert_eq!(status, 0, "{output}");
        serde_json::from_str(&output).unwrap()
    }
}

impl Default for Sandbox {
    fn default() -> Self {
        Self::new()
    }
}
