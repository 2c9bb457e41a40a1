//! Debian's own lock screens, display managers and polkit, with simulated typists.

use std::fs;
use std::time::Duration;

use rig::Shown::*;
use rig::{Guest, Helper, Script, User, eventually, sh, sh_status};

fn runs(program: &str) -> bool {
    sh_status(&format!("pgrep -r RSD -x {program}")).0 == 0
}

#[track_caller]
fn wait_until(what: &str, is_so: impl Fn() -> bool) {
    let poll = || {
        pause(1);
        is_so().then_some(())
    };
    let happened = (0..4).find_map(|_| eventually(poll)).is_some();
    assert!(
        happened,
        "{what} never happened:\n{}",
        sh("journalctl -o cat | grep -v ^mark | tail -50; cat /tmp/log || true")
    );
}

fn pause(seconds: u64) {
    std::thread::sleep(Duration::from_secs(seconds));
}

/// Until the processor is all but idle, which is when a graphical program is ready for keys.
fn settle() {
    let idle = || -> f32 {
        let uptime = fs::read_to_string("/proc/uptime").unwrap();
        uptime.split_whitespace().nth(1).unwrap().parse().unwrap()
    };
    wait_until("quiet", || {
        let before = idle();
        pause(4);
        idle() - before > 3.0
    });
}

fn owner_with_a_home(guest: &Guest) -> User {
    let owner = guest.owner();
    sh(
        "rm -rf /home/owner /tmp/log /tmp/inside; install -d -o owner /home/owner; usermod -d /home/owner owner",
    );
    owner
}

fn is_inside() -> bool {
    fs::exists("/tmp/inside").unwrap()
}

/// An impostor types the password once, and then the owner. sddm leaves a refused one in its field.
fn only_the_owner_gets_in(guest: &Guest, owner: &mut User, is_in: impl Fn() -> bool) {
    let [missed, matched] = ["reason=mismatch", "reason=match"].map(|r| (r, guest.syslog.count(r)));
    // A miss is learnt once the owner passes, so the same typing again would be a replay.
    let mut impostor = owner.impostor();
    (0..missed.1).for_each(|_| drop(impostor.typing()));
    for (typing, (reason, before)) in [
        (impostor.typing(), missed),
        (Script::control('u').then(owner.hand.typing()), matched),
    ] {
        settle();
        assert!(!is_in());
        guest.keyboard().play(&typing);
        wait_until(reason, || guest.syslog.count(reason) > before);
    }
    wait_until("the owner's entry", is_in);
    assert_eq!(owner.strikes(), 0);
    println!("\n{}", guest.syslog.lines().join("\n"));
}

fn locks_with(locker: &str, desktop: &str) {
    let (guest, helper) = (Guest::fresh(), Helper::start());
    let owner = owner_with_a_home(&guest);
    let mut tty1 = guest.seat(&owner);
    let mut owner = owner.enforced();
    tty1.enters(&format!("{desktop} >/tmp/log 2>&1"));
    wait_until("the lock", || runs(locker));
    only_the_owner_gets_in(&guest, &mut owner, || !runs(locker));
    assert_eq!(helper.keyboards(), 0);
    sh("loginctl terminate-user owner; sleep 5");
}

#[test]
fn i3lock() {
    fs::write("/rig/x.sh", "ksd-lock i3lock; sleep 1d").unwrap();
    locks_with("i3lock", "xinit /bin/sh /rig/x.sh -- vt1 -keeptty");
}

#[test]
fn swaylock() {
    // The emulated graphics card cannot share buffers, so sway draws to memory.
    fs::write(
        "/rig/sway.conf",
        "xwayland disable\nexec ksd-lock swaylock -f\n",
    )
    .unwrap();
    locks_with(
        "swaylock",
        "WLR_BACKENDS=headless,libinput WLR_RENDERER=pixman sway -c /rig/sway.conf",
    );
}

/// Dropping it stops the display manager, and gives the text consoles back.
struct DisplayManager(&'static str);

impl DisplayManager {
    fn start(unit: &'static str) -> Self {
        sh(&format!(
            "which {unit} >/etc/X11/default-display-manager; systemctl start {unit}"
        ));
        Self(unit)
    }
}

impl Drop for DisplayManager {
    fn drop(&mut self) {
        sh_status(&format!(
            "systemctl stop {}; loginctl terminate-user owner; sleep 20; systemctl start getty@tty1",
            self.0
        ));
    }
}

#[test]
fn sddm() {
    let (guest, helper) = (Guest::fresh(), Helper::start());
    let mut owner = owner_with_a_home(&guest).enforced();
    sh(r"cd /usr/share/xsessions
        printf '[Desktop Entry]\nName=Test\nExec=/rig/session\n' >test.desktop
        printf '#!/bin/sh\ntouch /tmp/inside; sleep 1d' >/rig/session; chmod 755 /rig/session
        printf '[Last]\nUser=owner\nSession=/usr/share/xsessions/test.desktop\n' >/var/lib/sddm/state.conf
        printf '[Theme]\nCurrent=maldives\n' >/etc/sddm.conf
        echo QT_QUICK_BACKEND=software >>/etc/environment");
    let _sddm = DisplayManager::start("sddm");
    wait_until("the greeter", || runs("sddm-greeter"));
    only_the_owner_gets_in(&guest, &mut owner, is_inside);
    assert_eq!(helper.keyboards(), 0);
}

#[test]
fn greetd_needs_no_helper() {
    let guest = Guest::fresh();
    let mut owner = owner_with_a_home(&guest).enforced();
    let greeter = "command = \"/usr/sbin/agreety --cmd 'touch /tmp/inside'\"\nuser = \"_greetd\"";
    fs::write(
        "/etc/greetd/config.toml",
        format!("[terminal]\nvt = 7\n[default_session]\n{greeter}"),
    )
    .unwrap();
    let _greetd = DisplayManager::start("greetd");
    wait_until("the greeter", || runs("agreety"));
    settle();
    guest.keyboard().play(&Script::of("owner\n"));
    only_the_owner_gets_in(&guest, &mut owner, is_inside);
}

#[test]
fn pkexec_needs_no_helper_up_to_polkit_126() {
    let guest = Guest::fresh();
    let owner = owner_with_a_home(&guest);
    let mut tty1 = guest.seat(&owner);
    let mut owner = owner.enforced();
    // polkit 122 never accepts what pkexec's built-in agent reports, with ksd or without.
    tty1.enters("set +m; pkttyagent -p $$ & sleep 5; pkexec touch /tmp/inside")
        .awaits("Password:");
    assert_eq!(
        (tty1.types(&mut owner.impostor()), is_inside()),
        (Retype, false)
    );
    assert_eq!(
        (tty1.types(&mut owner.hand), is_inside()),
        (In, true),
        "{}",
        tty1.text()
    );
    guest.syslog.has("service=polkit-1");
}

#[test]
fn gdm_and_gnomes_unlock_need_no_helper() {
    let guest = Guest::fresh();
    let mut owner = owner_with_a_home(&guest).enforced();
    sh("systemctl unmask user@.service; systemctl restart accounts-daemon");
    let _gdm = DisplayManager::start("gdm3");
    wait_until("the greeter", || runs("gnome-shell"));
    (0..3).for_each(|_| settle());
    guest.keyboard().play(&Script::of("\n"));
    let has_desktop = || sh_status("pgrep -u owner -x gnome-shell").0 == 0;
    only_the_owner_gets_in(&guest, &mut owner, has_desktop);

    (0..3).for_each(|_| settle());
    let hint = "loginctl show-session $(loginctl show-seat seat0 -P ActiveSession) -P LockedHint";
    sh("loginctl lock-sessions");
    wait_until("the lock", || sh(hint) == "yes\n");
    settle();
    guest.keyboard().play(&Script::of("\n"));
    only_the_owner_gets_in(&guest, &mut owner, || sh(hint) == "no\n");
}
