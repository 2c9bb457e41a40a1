//! Reads PAM's stacks, and works out whether a password can get past `verify` in any of them.

mod parse;
mod walk;

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use self::parse::Kind;
pub(crate) use self::parse::{PASSWORD_MODULES, file_names, locate, service_names};
use self::walk::{Route, Verify, routes};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Analysis {
    pub has_module: bool,
    pub takes_passwords: bool,
    /// The module whose password is enough, although `verify` would refuse.
    pub bypass: Option<String>,
    /// The module that asks for the password before `capture` can listen.
    pub unheard: Option<String>,
    /// No password gets in, even when `verify` has no objection.
    pub locks_out: bool,
    /// A password is enough if the module cannot be loaded.
    pub fails_open: bool,
    /// The modules that let someone in without a password.
    pub other_means: BTreeSet<String>,
}

pub fn analyse(root: &Path, service: &str) -> Result<Analysis> {
    let lines = parse::auth_lines(root, service)?;
    let name = |index: usize| lines[index].module.clone();
    let with_password = |verify| -> Vec<Route> {
        let routes = routes(&lines, verify).into_iter();
        routes.filter(|route| route.password.is_some()).collect()
    };
    let has = |kinds: &[Kind]| lines.iter().any(|line| kinds.contains(&line.kind));
    let has_module = has(&[Kind::Capture, Kind::Verify]);
    let passing = with_password(Verify::Passes);
    let bypass = with_password(Verify::Refuses)
        .first()
        .and_then(|route| route.password);
    let unheard = passing
        .iter()
        .find(|route| !route.was_heard)
        .and_then(|route| route.password);
    let without_password = routes(&lines, Verify::Passes)
        .into_iter()
        .filter(|r| r.password.is_none());
    Ok(Analysis {
        has_module,
        takes_passwords: !passing.is_empty(),
        bypass: bypass.map(name),
        unheard: unheard.filter(|_| has_module).map(name),
        locks_out: has_module && has(&[Kind::Password]) && passing.is_empty(),
        fails_open: has_module && bypass.is_none() && !with_password(Verify::Missing).is_empty(),
        other_means: without_password
            .filter_map(|route| route.decided_by)
            .map(name)
            .collect(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const CAPTURE: &str = "auth [auth_err=die default=ignore] pam_ksd.so capture\n";
    const UNIX: &str = "auth [success=1 default=ignore] pam_unix.so try_first_pass\n\
                        auth requisite pam_deny.so\nauth required pam_permit.so\n";
    const VERIFY: &str = "auth [success=ok ignore=ignore default=die] pam_ksd.so verify\n";

    fn analysed(files: &[(&str, &[&str])]) -> Result<Analysis> {
        let root = tempfile::tempdir()?;
        std::fs::create_dir_all(root.path().join("etc/pam.d"))?;
        for (name, lines) in files {
            std::fs::write(root.path().join("etc/pam.d").join(name), lines.concat())?;
        }
        analyse(root.path(), files[0].0)
    }

    fn stack(lines: &[&str]) -> Analysis {
        analysed(&[("login", lines)]).unwrap()
    }

    fn sound() -> Analysis {
        Analysis {
            has_module: true,
            takes_passwords: true,
            ..Analysis::default()
        }
    }

    #[test]
    fn the_shipped_stack_is_sound_however_it_is_spelt_or_included() {
        assert_eq!(stack(&[CAPTURE, UNIX, VERIFY]), sound());
        let verify = "-AUTH\t[ success = ok  ignore=ignore \\\n default=die ] /lib/security/pam_ksd.so verify # last\n";
        for include in [
            "@include common\n",
            "auth include common\n",
            "auth substack common\n",
        ] {
            let login: &[&str] = &[
                "auth optional pam_faildelay.so\n",
                "account required pam_deny.so\n",
                include,
            ];
            assert_eq!(
                analysed(&[("login", login), ("common", &[CAPTURE, UNIX, verify])]).unwrap(),
                sound()
            );
        }
    }

    #[test]
    fn a_password_that_can_skip_or_overrule_verify_is_a_bypass() {
        let sufficient = "auth sufficient pam_unix.so\nauth required pam_deny.so\n";
        let faillock = "auth sufficient pam_faillock.so authsucc\n";
        for lines in [
            &[CAPTURE, sufficient, VERIFY][..],
            &[CAPTURE, UNIX, faillock, VERIFY],
            &[CAPTURE, UNIX, "auth optional pam_ksd.so verify\n"],
            &[CAPTURE, UNIX],
            &[UNIX],
        ] {
            assert_eq!(
                stack(lines).bypass.as_deref(),
                Some("pam_unix"),
                "{lines:?}"
            );
        }
        assert_eq!(stack(&[CAPTURE, UNIX, VERIFY, faillock]), sound());
    }

    #[test]
    fn sufficient_inside_a_substack_ends_only_the_substack() {
        let inner: &[&str] = &["auth sufficient pam_unix.so\nauth required pam_deny.so\n"];
        let around = |include| {
            analysed(&[("login", &[CAPTURE, include, VERIFY]), ("inner", inner)]).unwrap()
        };
        assert_eq!(around("auth substack inner\n"), sound());
        assert!(around("auth include inner\n").bypass.is_some());
    }

    #[test]
    fn sssd_must_hand_the_password_on() {
        let sss = |option| {
            UNIX.replace(
                "pam_unix.so try_first_pass",
                &format!("pam_sss.so {option}"),
            )
        };
        assert_eq!(
            stack(&[&sss(""), VERIFY]).bypass.as_deref(),
            Some("pam_sss")
        );
        assert_eq!(stack(&[&sss("forward_pass"), VERIFY]).bypass, None);
        assert_eq!(stack(&[CAPTURE, &sss("use_first_pass"), VERIFY]), sound());
    }

    #[test]
    fn other_flaws_are_told_apart() {
        assert_eq!(
            stack(&[UNIX, CAPTURE, VERIFY]).unheard.as_deref(),
            Some("pam_unix")
        );
        assert!(
            stack(&[
                CAPTURE,
                UNIX,
                &VERIFY.replace("default", "module_unknown=ignore default")
            ])
            .fails_open
        );
        assert!(stack(&[CAPTURE, UNIX, &VERIFY.replace("ignore=ignore", "")]).locks_out);
        let finger = stack(&[
            "auth [success=3 default=ignore] pam_fprintd.so\n",
            CAPTURE,
            UNIX,
            VERIFY,
        ]);
        assert_eq!(
            (finger.bypass, finger.other_means),
            (None, ["pam_fprintd".into()].into())
        );
    }

    #[test]
    fn a_broken_stack_is_an_error_that_names_its_line() {
        let error = |text| format!("{:#}", analysed(&[("login", &["\n", text])]).unwrap_err());
        assert!(
            error("auth requird pam_unix.so").contains("login, line 2: unknown control `requird`")
        );
        assert!(error("@include login").contains("too deeply"));
        assert!(error("@include nothing").contains("nothing"));
    }
}
