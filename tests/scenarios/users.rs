//! Whose record it is: directory users, renamed and deleted ones, and su's and sudo's targets.

use rig::Shown::*;
use rig::{Guest, PASSWORD, User, eventually, sh, sh_status};

#[test]
fn a_user_served_by_sssd_is_enrolled_and_enforced_like_any_other() {
    let guest = Guest::fresh();
    sh(include_str!("sssd.sh"));
    eventually(|| (sh_status("id staff").0 == 0).then_some(())).expect("SSSD knows the user");
    let mut staff = User::new("staff", PASSWORD);
    let typings: Vec<_> = (0..10).map(|_| staff.hand.typing()).collect();
    staff.enrols(&guest, &typings);
    staff.agrees_to_enforcement(&guest, "--force");
    let owner = guest.login(&staff).types(&mut staff.hand);
    let impostor = guest.login(&staff).types(&mut staff.impostor());
    let wrong = guest.login(&staff).gives("wrong");
    sh("systemctl stop sssd slapd");
    assert_eq!([owner, impostor, wrong], [In, Retype, Refused]);
}

#[test]
fn a_renamed_user_keeps_profile_and_enforcement() {
    let guest = Guest::fresh();
    let mut owner = guest.owner().enforced();
    sh("usermod -l renamed owner; groupmod -n renamed owner");
    owner.name = "renamed".into();
    let newcomer = guest.user("owner", "Another password");
    guest.admin("remove owner");
    assert_eq!(guest.sudo(&newcomer).gives("Another password"), In);
    assert_eq!(guest.sudo(&owner).types(&mut owner.impostor()), Retype);
    assert_eq!(guest.sudo(&owner).types(&mut owner.hand), In);
    assert_eq!(guest.admin("status")[0]["user"], "renamed");
}

#[test]
fn a_deleted_users_name_and_number_come_to_the_next_user_without_the_record() {
    let guest = Guest::fresh();
    let uid = guest.owner().enforced().store().uid();
    sh("userdel owner");
    assert_eq!(sh("find /var/lib/ksd /run/ksd -type f"), "");
    let newcomer = guest.user("owner", "Another password");
    assert_eq!(newcomer.store().uid(), uid);
    assert_eq!(guest.sudo(&newcomer).gives("Another password"), In);
}

#[test]
fn su_checks_the_rhythm_of_the_user_whose_password_it_asks_for() {
    let guest = Guest::fresh();
    let (mut owner, other) = (guest.owner().enforced(), guest.user("other", "secret"));
    assert_eq!(
        guest
            .as_user(&other, "su owner -c true")
            .types(&mut owner.hand),
        In
    );
    assert_eq!(
        guest
            .as_user(&other, "su owner -c true")
            .types(&mut owner.impostor()),
        Retype
    );
    assert_eq!(
        guest.as_user(&owner, "su other -c true").gives("secret"),
        In
    );
    assert_eq!(guest.as_root("su owner -c true").shows(), In);
}

#[test]
fn sudo_with_rootpw_checks_roots_rhythm_and_only_if_root_was_enrolled_by_name() {
    let guest = Guest::fresh();
    let owner = guest.owner().enforced();
    sh("echo 'Defaults rootpw' >/etc/sudoers.d/rootpw");
    guest.set_password("root", "The root password");
    guest.configure("[fleet]\nenroll-groups = [\"root\"]\n");
    assert_eq!(guest.sudo(&owner).gives("The root password"), In);
    guest.syslog.lacks("user=root");

    let mut root = User::new("root", "The root password").enforced();
    assert_eq!(guest.sudo(&owner).types(&mut root.hand), In);
    assert_eq!(guest.sudo(&owner).types(&mut root.impostor()), Retype);
    assert_eq!((root.strikes(), owner.strikes()), (1, 0));
}

#[test]
fn a_hostile_user_name_reaches_neither_a_path_nor_a_line_of_the_log() {
    let guest = Guest::fresh();
    guest.owner().enforced();
    guest.edit_stack(|stack| stack.replace("pam_unix.so", "pam_permit.so"));
    guest.configure("[fleet]\nenroll-groups = [\"sudo\"]\n");
    sh("echo '../x outcome=pass:x:2000:27::/:/bin/sh' >>/etc/passwd");
    for name in ["../x outcome=pass", "../users/1000", "owner\nuser=root"] {
        assert!(
            rig::authenticates(name, |_| Some("secret".into())),
            "{name}"
        );
    }
    assert_eq!(
        sh("ls /var/lib/ksd/users /var/lib/ksd"),
        "/var/lib/ksd:\nenforced\nusers\n\n/var/lib/ksd/users:\n1000\n2000\n"
    );
    guest.syslog.has(r#"user="../x outcome\u{3d}pass""#);
    guest.syslog.lacks("user=root");
    assert_eq!(sh_status("ksd-admin status ../users/1000").0, 3);
}
