//! A password changes, in each of the ways that it can.

use rig::Shown::*;
use rig::{Console, Guest, User, sh};

const NEW: &str = "Battery staple 77";

fn enters_new_password(console: &mut Console) {
    console
        .awaits("New password:")
        .enters(NEW)
        .awaits("Retype new password:")
        .enters(NEW);
}

fn carries_on_after_a_code(guest: &Guest, owner: &mut User) {
    owner.now_types(NEW);
    let mut sudo = guest.sudo(owner);
    assert_eq!(sudo.types(&mut owner.hand), Code);
    assert_eq!(sudo.gives(&owner.phone_code()), In);
    drop(sudo);
    guest.syslog.has("alert=password-changed user=owner");
    assert_eq!(guest.sudo(owner).types(&mut owner.hand), In);
    assert_eq!((owner.state(), owner.typings_learnt()), ("monitor", 2));
    assert!(sh("ksd-admin status owner").contains("then enforced again"));
}

#[test]
fn after_passwd_the_owner_gives_a_code_and_returns_to_enforce_by_logging_in() {
    let guest = Guest::fresh();
    let mut owner = guest.owner().enforced();
    let mut passwd = guest.as_user(&owner, "passwd");
    enters_new_password(passwd.awaits("Current password:").enters(&owner.password));
    assert_eq!(passwd.status(), 0);
    drop(passwd);
    guest.set_password("owner", NEW);
    carries_on_after_a_code(&guest, &mut owner);

    let mut logins = 0;
    while owner.state() != "enforce" {
        assert_eq!(guest.sudo(&owner).types(&mut owner.hand), In);
        logins += 1;
        assert!(logins < 30);
        guest.days_pass(i64::from(logins % 6 == 0));
    }
    guest.syslog.has("change=enforced");
    assert_eq!(guest.sudo(&owner).types(&mut owner.impostor()), Retype);
}

#[test]
fn a_password_set_by_root_takes_a_code_once() {
    let guest = Guest::fresh();
    let mut owner = guest.owner().enforced();
    sh(&format!("echo 'owner:{NEW}' | chpasswd"));
    carries_on_after_a_code(&guest, &mut owner);
}

#[test]
fn a_password_changed_behind_pams_back_takes_a_code_once() {
    let guest = Guest::fresh();
    let mut owner = guest.owner().enforced();
    guest.set_password("owner", NEW);
    carries_on_after_a_code(&guest, &mut owner);
}

#[test]
fn someone_who_knows_only_the_old_password_gains_nothing_by_changing_it() {
    let guest = Guest::fresh();
    let mut owner = guest.owner().enforced();
    let mut passwd = guest.as_user(&owner, "passwd");
    enters_new_password(passwd.awaits("Current password:").enters(&owner.password));
    assert_eq!(passwd.status(), 0);
    drop(passwd);
    let mut sudo = guest.sudo(&owner);
    assert_eq!(
        [sudo.gives(NEW), sudo.gives("123456"), sudo.gives(NEW)],
        [Code, Code, Refused]
    );
    drop(sudo);

    guest.set_password("owner", &owner.password);
    assert_eq!(guest.sudo(&owner).types(&mut owner.hand), In);
    assert_eq!((owner.state(), owner.typings_learnt()), ("enforce", 31));
}

#[test]
fn going_back_to_the_old_password_brings_its_profile_and_enforcement_back() {
    let guest = Guest::fresh();
    let mut owner = guest.owner().enforced();
    guest.set_password("owner", NEW);
    let code = owner.recovery_code();
    assert!(guest.sudo_from_pipe(&owner, &[NEW, &code]).0);
    guest.set_password("owner", "A third password");
    assert!(!guest.sudo_from_pipe(&owner, &["A third password"]).0);
    guest.set_password("owner", &owner.password);
    assert_eq!(guest.sudo(&owner).types(&mut owner.impostor()), Retype);
    assert_eq!((owner.state(), owner.typings_learnt()), ("enforce", 30));
}

#[test]
fn under_monitor_a_new_password_passes_with_an_alert_and_is_learnt_anew() {
    let guest = Guest::fresh();
    let mut owner = guest.owner().monitored();
    guest.set_password("owner", NEW);
    owner.now_types(NEW);
    assert_eq!(guest.sudo(&owner).types(&mut owner.hand), In);
    guest.syslog.has("alert=password-changed");
    assert_eq!(owner.typings_learnt(), 1);
}

#[test]
fn an_expired_password_is_checked_by_rhythm_before_it_can_be_changed() {
    let guest = Guest::fresh();
    let mut owner = guest.owner().enforced();
    sh("chage -d 0 owner");
    let mut tty1 = guest.login(&owner);
    assert_eq!(tty1.types(&mut owner.impostor()), Retype);
    tty1.plays(owner.hand.typing())
        .awaits("Current password:")
        .enters(&owner.password);
    enters_new_password(&mut tty1);
    assert_eq!(tty1.shows(), In);
    drop(tty1);
    carries_on_after_a_code(&guest, &mut owner);
}
