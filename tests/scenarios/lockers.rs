//! Lock screens, greeters and polkit, through ksd-helper.
//!
//! The hosts here are pamtester, made to behave as those do. `tests/desktop.rs` runs the real ones.

use std::fs;
use std::time::Duration;

use rig::Shown::*;
use rig::{Console, Guest, Helper, Script, User, sh};

/// Like swaylock, it reads the password first, and gives it for every answer.
const LOCKER: &str = r#"
until stty -echo; printf 'Password: '; read -r typed; stty echo; echo
    yes "$typed" | pamtester locker owner authenticate >/rig/said 2>&1
do :; done
"#;

/// What polkit 127's unit for PAM has, as far as it could bear on the module.
const POLKIT_UNIT: &str = "[Service]
Type=oneshot
ExecStart=pamtester locker owner authenticate
StandardInput=socket
StandardOutput=socket
DevicePolicy=strict
DeviceAllow=/dev/null rw
DeviceAllow=/dev/urandom r
ProtectSystem=strict
PrivateNetwork=yes
PrivateTmp=yes
RestrictAddressFamilies=AF_UNIX
NoNewPrivileges=yes
MemoryDenyWriteExecute=yes
LimitMEMLOCK=0
SystemCallFilter=@system-service
UMask=0077
";

pub const POLKIT_AGENT: &str = "stty -echo; socat -t0 - UNIX:/run/confined; stty echo";

/// The owner, not yet enrolled, in a session on tty1.
pub fn owner_at_the_seat(guest: &Guest) -> (User, Console<'_>) {
    fs::write("/rig/locker.sh", LOCKER).unwrap();
    sh("echo '@include common-auth' >/etc/pam.d/locker; install -m666 /dev/null /rig/said");
    let owner = guest.owner();
    let console = guest.seat(&owner);
    (owner, console)
}

/// What the locker's last attempt was told.
pub fn said() -> String {
    fs::read_to_string("/rig/said").unwrap()
}

pub fn confine_like_polkit() {
    fs::write("/run/systemd/system/confined@.service", POLKIT_UNIT).unwrap();
    let socket = "[Socket]\nListenStream=/run/confined\nAccept=yes\n";
    fs::write("/run/systemd/system/confined.socket", socket).unwrap();
    sh("systemctl start confined.socket");
}

#[test]
fn the_owner_unlocks_and_an_impostor_runs_out_of_the_same_tries_as_everywhere() {
    let (guest, _helper) = (Guest::fresh(), Helper::start());
    let (owner, mut tty1) = owner_at_the_seat(&guest);
    let (mut impostor, mut owner) = (owner.impostor(), owner.enforced());
    assert_eq!(
        tty1.enters("ksd-lock sh /rig/locker.sh")
            .types(&mut owner.hand),
        In
    );
    guest.syslog.has("outcome=pass reason=match");
    assert_eq!(owner.typings_learnt(), 31);

    tty1.enters("ksd-lock sh /rig/locker.sh");
    assert_eq!(tty1.gives("wrong"), Password);
    for strikes in 1..=5 {
        assert_eq!(
            (tty1.types(&mut impostor), owner.strikes()),
            (Password, strikes)
        );
    }
    assert!(
        said().contains("a space, \"ksd:\" and the code"),
        "{}",
        said()
    );
    guest
        .syslog
        .has("alert=strikes-exhausted user=owner service=locker");
    assert_eq!(tty1.types(&mut owner.hand), Password);
    assert_eq!(guest.sudo(&owner).types(&mut owner.hand), Code);
}

#[test]
fn the_next_attempt_is_the_retype_unless_it_comes_much_later() {
    let (guest, _helper) = (Guest::fresh(), Helper::start());
    let (owner, mut tty1) = owner_at_the_seat(&guest);
    let (mut off_day, mut owner) = (owner.impostor(), owner.enforced());
    for (pause, strikes_left) in [(1, 0), (40, 1)] {
        assert_eq!(
            tty1.enters("ksd-lock sh /rig/locker.sh")
                .types(&mut off_day),
            Password
        );
        std::thread::sleep(Duration::from_secs(pause));
        assert_eq!(
            (tty1.types(&mut owner.hand), owner.strikes()),
            (In, strikes_left)
        );
    }
    assert!(said().contains("not recognised: 1"), "{}", said());
}

#[test]
fn a_code_goes_in_the_same_field_and_works_once() {
    let (guest, _helper) = (Guest::fresh(), Helper::start());
    let (owner, mut tty1) = owner_at_the_seat(&guest);
    let mut owner = owner.enforced();
    let with = |code: &str| format!("{} ksd:{code}", rig::PASSWORD);
    let (code, other) = (owner.recovery_code(), owner.recovery_code());
    tty1.enters("ksd-lock sh /rig/locker.sh");
    assert_eq!(tty1.gives(&format!("wrong ksd:{code}")), Password);
    assert_eq!(tty1.gives(&with(&code)), In);
    tty1.enters("ksd-lock sh /rig/locker.sh");
    assert_eq!((tty1.gives(&with(&code)), owner.strikes()), (Password, 0));
    assert_eq!(tty1.gives(&with(&owner.phone_code())), In);
    assert!(guest.sudo_from_pipe(&owner, &[&with(&other)]).0);
}

#[test]
fn it_holds_no_keyboard_while_the_session_is_unlocked_and_no_prompt_is_open() {
    let (guest, helper) = (Guest::fresh(), Helper::start());
    let (owner, mut tty1) = owner_at_the_seat(&guest);
    guest.tell_logind_locked(true);
    assert_eq!(helper.keyboards(), 0, "the user is not enrolled");
    guest.tell_logind_locked(false);
    let mut owner = owner.enforced();
    assert_eq!(tty1.enters("sudo -k true").shows(), Password);
    assert_eq!(helper.keyboards(), 0, "sudo sees for itself");
    assert_eq!(tty1.types(&mut owner.hand), In);

    guest.tell_logind_locked(true);
    // The guest's own PS/2 keyboard is the second.
    assert_eq!(helper.keyboards(), 2);
    assert_eq!(tty1.enters("sh /rig/locker.sh").types(&mut owner.hand), In);
    guest.tell_logind_locked(false);
    assert_eq!(helper.keyboards(), 0);

    tty1.enters("ksd-lock sh /rig/locker.sh").shows();
    let keyboards_on = |console: u8| {
        sh(&format!("chvt {console}"));
        helper.keyboards()
    };
    assert_eq!(
        [keyboards_on(1), keyboards_on(8), keyboards_on(1)],
        [2, 0, 2]
    );
    assert_eq!((tty1.types(&mut owner.hand), helper.keyboards()), (In, 0));

    tty1.enters("pamtester locker owner authenticate").shows();
    assert_eq!(helper.keyboards(), 2);
    tty1.plays(Script::control('c')).awaits("$");
    assert_eq!(helper.keyboards(), 0);
}

#[test]
fn a_lock_scripts_children_neither_hold_the_keyboards_nor_keep_the_owner_out() {
    let (guest, helper) = (Guest::fresh(), Helper::start());
    let (owner, mut tty1) = owner_at_the_seat(&guest);
    let mut owner = owner.enforced();
    tty1.enters(
        "for n in $(seq 9); do ksd-lock sleep 900 & sleep 1; done; ksd-lock sh /rig/locker.sh",
    );
    tty1.awaits("Password:");
    assert_eq!((tty1.types(&mut owner.hand), helper.keyboards()), (In, 0));
}

#[test]
fn a_locker_without_a_seat_hears_nothing_and_takes_a_code() {
    let (guest, helper) = (Guest::fresh(), Helper::start());
    let (owner, _tty1) = owner_at_the_seat(&guest);
    let mut owner = owner.enforced();
    let mut locker = guest.as_user(&owner, "ksd-lock sh /rig/locker.sh");
    assert_eq!(
        (locker.types(&mut owner.hand), helper.keyboards()),
        (Password, 0)
    );
    assert_eq!(
        locker.gives(&format!("{} ksd:{}", rig::PASSWORD, owner.recovery_code())),
        In
    );
}

#[test]
fn a_prompt_is_listened_to_for_two_minutes_and_then_asks_again() {
    let (guest, helper) = (Guest::fresh(), Helper::start());
    let (owner, mut tty1) = owner_at_the_seat(&guest);
    let mut owner = owner.enforced();
    tty1.enters("pamtester locker owner authenticate").shows();
    std::thread::sleep(Duration::from_secs(121));
    assert_eq!(helper.keyboards(), 0);
    assert_eq!(
        [tty1.types(&mut owner.hand), tty1.types(&mut owner.hand)],
        [Retype, In]
    );
    assert_eq!((owner.strikes(), helper.keyboards()), (0, 0));
}

#[test]
fn a_locker_that_nobody_announced_takes_a_second_attempt_and_no_strike() {
    let (guest, helper) = (Guest::fresh(), Helper::start());
    let (owner, mut tty1) = owner_at_the_seat(&guest);
    let mut owner = owner.enforced();
    tty1.enters("sh /rig/locker.sh");
    assert_eq!(
        (tty1.types(&mut owner.hand), owner.strikes()),
        (Password, 0)
    );
    assert_eq!((tty1.types(&mut owner.hand), helper.keyboards()), (In, 0));
}

#[test]
fn a_program_of_roots_that_has_the_password_already_is_served_only_at_a_greeter_or_lock() {
    let (guest, helper) = (Guest::fresh(), Helper::start());
    let (owner, mut tty1) = owner_at_the_seat(&guest);
    let mut owner = owner.enforced();
    let daemon = format!(
        "yes '{}' | pamtester locker owner authenticate",
        rig::PASSWORD
    );
    assert_eq!((rig::sh_status(&daemon).0, helper.keyboards()), (1, 0));
    tty1.locks().plays(owner.hand.typing());
    assert_eq!(rig::sh_status(&daemon).0, 1);
    guest.tell_logind_locked(true);
    tty1.plays(owner.hand.typing());
    assert_eq!(rig::sh_status(&daemon).0, 0);
}

#[test]
fn under_polkits_sandbox_the_owner_passes_and_an_impostor_is_stopped() {
    let (guest, helper) = (Guest::fresh(), Helper::start());
    let (owner, mut tty1) = owner_at_the_seat(&guest);
    let (mut impostor, mut owner) = (owner.impostor(), owner.enforced());
    confine_like_polkit();
    assert_eq!(tty1.enters(POLKIT_AGENT).types(&mut owner.hand), In);
    assert!(tty1.text().contains("successfully authenticated"));
    guest.syslog.has("caller-uid=0");
    assert_eq!(
        tty1.enters(POLKIT_AGENT).keeps_typing(&mut impostor),
        (Code, 5)
    );
    assert_eq!(
        (tty1.gives(&owner.recovery_code()), owner.strikes()),
        (In, 0)
    );

    drop(helper);
    tty1.enters(POLKIT_AGENT).types(&mut owner.hand);
    tty1.awaits("Log in on a text console").awaits("failure");
}

#[test]
fn doctor_says_which_services_go_through_the_helper_and_its_unit_is_tight() {
    let guest = Guest::fresh();
    sh("echo '@include common-auth' | tee /etc/pam.d/swaylock /etc/pam.d/sddm");
    let states = || {
        let report = guest.admin("doctor");
        let services = report["services"].as_array().unwrap();
        ["sudo", "swaylock", "sddm"].map(|name| {
            let service = services.iter().find(|service| service["service"] == name);
            service.unwrap()["state"].clone()
        })
    };
    assert_eq!(states(), ["checked", "refused", "refused"]);
    let helper = Helper::start();
    assert_eq!(states(), ["checked", "helper", "helper"]);

    let verdict = sh("systemd-analyze security --threshold=20 ksd-helper | tail -1");
    println!("{verdict}");
    let exposure = verdict
        .split_whitespace()
        .find_map(|word| word.parse::<f32>().ok());
    assert!(exposure.unwrap() <= 2.0);
    let process = helper.process();
    assert_ne!(
        sh(&format!("readlink /proc/{process}/ns/net")),
        sh("readlink /proc/1/ns/net")
    );
    let status = sh(&format!("tr -d ' \t' </proc/{process}/status"));
    assert!(status.contains("CapEff:0000000000000000") && !status.contains("VmLck:0kB"));
}
