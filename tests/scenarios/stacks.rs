//! Beside other modules, and in other distributions' stacks.

use rig::Shown::*;
use rig::{Guest, sh, sh_status};

const CAPTURE: &str = "auth [auth_err=die default=ignore] pam_ksd.so capture";
const VERIFY: &str = "auth [success=ok ignore=ignore default=die] pam_ksd.so verify";

fn failures_counted() -> usize {
    sh("faillock --user owner")
        .lines()
        .filter(|line| line.ends_with(" V"))
        .count()
}

#[test]
fn a_login_by_other_means_jumps_over_capture_and_passes_untouched() {
    let guest = Guest::fresh();
    let mut owner = guest.owner().enforced();
    // Placed as pam_fprintd is: above the password, with a jump to the end.
    let finger = "Name: Finger\nPriority: 260\nAuth-Type: Primary\nAuth:\n\t[success=end default=ignore] pam_exec.so quiet /bin/test -e /rig/finger\n";
    std::fs::write("/usr/share/pam-configs/finger", finger).unwrap();
    sh(
        "DEBIAN_FRONTEND=noninteractive pam-auth-update --enable finger; rm /usr/share/pam-configs/finger",
    );

    let mut sudo = guest.sudo(&owner);
    let shown = sudo.answers_by(|console| {
        sh("touch /rig/finger");
        console.enters("a wrong password first");
        console.status();
    });
    assert_eq!(shown, In);
    drop(sudo);
    assert_eq!(guest.sudo(&owner).shows(), In);
    assert_eq!(guest.syslog.count("outcome=pass reason=other-means"), 2);
    assert!(
        sh_status("ksd-admin doctor")
            .1
            .contains("without a password, by pam_exec")
    );

    sh("rm /rig/finger");
    assert_eq!(guest.sudo(&owner).types(&mut owner.hand), In);
    assert_eq!(guest.sudo(&owner).types(&mut owner.impostor()), Retype);
}

#[test]
fn a_wrong_password_that_a_token_module_lets_through_does_not_cost_the_profile() {
    let guest = Guest::fresh();
    let mut owner = guest.owner().monitored();
    guest.edit_stack(|stack| stack.replace("pam_deny.so", "pam_permit.so"));
    for stray in ["one", "two", ""] {
        assert_eq!(guest.sudo(&owner).gives(stray), In);
    }
    assert_eq!(guest.sudo(&owner).types(&mut owner.hand), In);
    assert_eq!(owner.typings_learnt(), 31);
    assert_eq!(guest.admin("status owner")["mature"], true);
}

#[test]
fn beside_faillock_retypes_count_for_nothing() {
    let guest = Guest::fresh();
    let mut owner = guest.owner().enforced();
    guest.edit_stack(|_| {
        format!(
            "auth requisite pam_faillock.so preauth deny=2\n{CAPTURE}\n\
         auth [success=1 default=bad] pam_unix.so try_first_pass\n\
         auth [default=die] pam_faillock.so authfail deny=2\n\
         auth required pam_permit.so\n{VERIFY}\nauth sufficient pam_faillock.so authsucc deny=2\n"
        )
    });
    let mut sudo = guest.sudo(&owner);
    assert_eq!(
        [
            sudo.types(&mut owner.impostor()),
            sudo.gives("a slip"),
            sudo.gives("another")
        ],
        [Retype; 3]
    );
    assert_eq!(failures_counted(), 0);
    assert_eq!(sudo.types(&mut owner.hand), In);
    drop(sudo);
    assert_eq!(guest.sudo(&owner).gives("wrong"), Refused);
    assert_eq!(failures_counted(), 1);
}

#[test]
fn a_stack_that_doctor_calls_a_bypass_is_one_and_enforce_refuses_it() {
    let guest = Guest::fresh();
    let owner = guest.owner().enforced();
    guest.edit_stack(|stack| {
        stack.replace(
            "pam_permit.so",
            "pam_permit.so\nauth sufficient pam_faillock.so authsucc",
        )
    });
    assert_eq!(guest.sudo(&owner).types(&mut owner.impostor()), In);
    for (command, status) in [("doctor", 5), ("enforce owner", 4)] {
        let (actual, output) = sh_status(&format!("ksd-admin {command}"));
        assert_eq!(actual, status);
        assert!(
            output.contains("a password that pam_unix accepts can get past `verify`"),
            "{output}"
        );
    }
}

#[test]
fn the_module_grants_nothing_even_where_a_stack_would_let_it() {
    let guest = Guest::fresh();
    let mut owner = guest.owner().enforced();
    guest.edit_stack(|_| "auth sufficient pam_ksd.so capture\nauth sufficient pam_ksd.so verify\nauth required pam_deny.so\n".into());
    assert_eq!(guest.sudo(&owner).types(&mut owner.hand), Refused);
    guest.syslog.has("outcome=pass reason=match");
}

/// The template's conditions are worked out here, as the guest has no authselect.
#[test]
fn the_authselect_profiles_auth_stack_works_with_every_set_of_features() {
    let guest = Guest::fresh();
    let mut owner = guest.owner().enforced();
    let template = std::fs::read_to_string("/rig/system-auth").unwrap();
    for features in [
        &[][..],
        &["with-faillock"],
        &["with-ksd-sssd"],
        &["with-faillock", "with-ksd-sssd"],
    ] {
        let has = |condition: &str| {
            condition.contains("with-ksd-enforce") || features.iter().any(|f| condition.contains(f))
        };
        let render = |line: &str| {
            let Some((before, rest)) = line.split_once('{') else {
                return Some(line.to_owned());
            };
            let (expression, after) = rest.split_once('}').unwrap();
            let (condition, choices) = expression.split_once(':').unwrap_or((expression, ""));
            let (yes, no) = choices.split_once('|').unwrap_or((choices, ""));
            let is_true = has(condition)
                != (condition.starts_with("if not") || condition.starts_with("exclude"));
            let is_kept = is_true || !choices.is_empty();
            is_kept.then(|| format!("{before}{}{after}", if is_true { yes } else { no }))
        };
        let lines = template.lines().filter(|line| line.starts_with("auth"));
        guest.edit_stack(|_| {
            lines
                .filter_map(|line| render(&render(line)?))
                .map(|line| line + "\n")
                .collect()
        });
        assert_eq!(guest.sudo(&owner).gives("wrong"), Refused);
        let mut sudo = guest.sudo(&owner);
        assert_eq!(
            [sudo.gives(&owner.password), sudo.types(&mut owner.hand)],
            [Retype, In],
            "{features:?}"
        );
        assert_eq!(guest.admin("doctor")["problems"], serde_json::json!([]));
        sh("faillock --user owner --reset");
    }
}
