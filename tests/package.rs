//! The Debian package, from installation to purge, on a guest that has never seen ksd.

use rig::Shown::*;
use rig::{Guest, sh, sh_status};

#[test]
fn the_package_is_installed_enabled_upgraded_and_removed_without_stranding_anyone() {
    let guest = Guest::untouched();
    let mut owner = guest.owner();
    let stacks = || sh("cat /etc/pam.d/common-*");
    let pristine = stacks();
    sh("dpkg -i /rig/ksd.deb");
    assert!(sh("ksd-admin enable --dry-run").contains("Would run: pam-auth-update --enable"));
    assert_eq!(stacks(), pristine);

    assert_eq!(
        [
            &guest.admin("enable")["changed"],
            &guest.admin("enable")["changed"]
        ],
        [true, false]
    );
    sh("systemctl is-active ksd-review.timer");
    let typings: Vec<_> = (0..10).map(|_| owner.hand.typing()).collect();
    owner.enrols(&guest, &typings);
    owner.agrees_to_enforcement(&guest, "--force");
    sh("ksd-admin doctor");
    assert_eq!(guest.login(&owner).types(&mut owner.hand), In);

    let helper = || {
        sh_status("sleep 2; systemctl is-enabled ksd-helper && systemctl is-active ksd-helper").0
    };
    sh("dpkg -i /rig/ksd-helper.deb");
    assert_eq!(helper(), 0);
    sh("ksd-admin doctor; dpkg -P ksd-helper");
    assert!(helper() != 0 && sh("ksd-lock echo locked") == "locked\n");

    // A prompt that is open across the upgrade keeps the module that it loaded.
    let mut tty1 = guest.login(&owner);
    tty1.shows();
    sh(
        "cd /rig; dpkg-deb -R ksd.deb next; sed -i 's/^Version: .*/&+1/' next/DEBIAN/control; dpkg-deb -Znone -b next; dpkg -i next.deb",
    );
    assert_eq!(tty1.types(&mut owner.hand), In);
    drop(tty1);
    assert_eq!(guest.login(&owner).types(&mut owner.hand), In);
    assert_eq!(guest.login(&owner).types(&mut owner.impostor()), Retype);

    sh("echo 'auth [success=ok ignore=ignore default=die] pam_ksd.so verify' >/etc/pam.d/by-hand");
    let (status, output) = sh_status("dpkg -r ksd");
    assert!(status != 0 && output.contains("wired by hand"), "{output}");
    assert_eq!(guest.login(&owner).types(&mut owner.impostor()), Retype);
    sh("rm /etc/pam.d/by-hand; dpkg -r ksd");
    assert_eq!(stacks(), pristine);
    assert_eq!(guest.login(&owner).types(&mut owner.impostor()), In);
    sh("test -d /var/lib/ksd; dpkg -P ksd; test ! -e /var/lib/ksd");
}
