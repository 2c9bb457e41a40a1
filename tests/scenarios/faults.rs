//! Damage and bad luck. An enforced impostor never gains, nobody else is kept out, and the log
//! names the cause.

use std::sync::Barrier;
use std::time::Duration;

use ksd_auth::envelope::VERSION;
use rig::Shown::*;
use rig::{Guest, Steps, Syslog, Tracer, User, sh, sh_status};

/// A shell command on the file `$f`, and what the log then says of it.
const DAMAGE: [(&str, &str); 7] = [
    ("truncate -s 40 $f", "checksum is wrong"),
    (": >$f", "cut short"),
    (
        "printf '\\377' | dd of=$f bs=1 seek=13 conv=notrunc",
        "checksum is wrong",
    ),
    ("mv $f /rig/moved; ln -s /rig/moved $f", "symbolic link"),
    ("chown owner $f", "does not belong to root"),
    ("rm $f; mkfifo $f", "not a regular file"),
    ("truncate -s 10G $f", "larger than the limit"),
];

/// The users' records are spoilt, and each tries their password alone.
#[track_caller]
fn only_a_code_helps_the_enforced(enforced: &mut User, monitored: &User, cause: &str) {
    let syslog = Syslog::from_now();
    let code = enforced.recovery_code();
    assert!(
        !rig::authenticates(&enforced.name, |_| Some(enforced.password.clone())),
        "{cause}"
    );
    let mut answers = [enforced.password.clone(), code].into_iter();
    assert!(
        rig::authenticates(&enforced.name, |_| answers.next()),
        "{cause}"
    );
    assert!(
        rig::authenticates(&monitored.name, |_| Some(monitored.password.clone())),
        "{cause}"
    );
    for user in [&*enforced, monitored] {
        let is_cause =
            |line: &String| line.contains(&format!("user={} ", user.name)) && line.contains(cause);
        assert!(
            syslog.lines().iter().any(is_cause),
            "{cause}:\n{}",
            syslog.lines().join("\n")
        );
    }
}

fn spoil_in_every_way(file: &str) {
    let guest = Guest::fresh();
    let (mut enforced, monitored) = (
        guest.owner().enforced(),
        guest.user("other", "secret12").monitored(),
    );
    let each = |command: &str| {
        sh(&format!(
            "for f in /var/lib/ksd/users/*/{file}; do {command}; done"
        ))
    };
    each("cp -a $f $f.good");
    for (damage, cause) in DAMAGE {
        each(&damage.replace("/rig/moved", "$f.moved"));
        only_a_code_helps_the_enforced(&mut enforced, &monitored, cause);
        assert_eq!(sh_status("ksd-admin doctor").0, 5);
        each("rm $f; cp -a $f.good $f");
    }
    for uid in [1000, 1001] {
        let path = format!("/var/lib/ksd/users/{uid}/{file}");
        let mut bytes = std::fs::read(&path).unwrap();
        bytes.truncate(bytes.len() - 4);
        bytes[4..6].copy_from_slice(&(VERSION + 1).to_le_bytes());
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        std::fs::write(&path, &bytes).unwrap();
    }
    let newer = each("cksum $f");
    only_a_code_helps_the_enforced(&mut enforced, &monitored, "takes a newer ksd");
    assert_eq!(each("cksum $f"), newer);

    each("rm $f");
    assert_eq!(guest.sudo(&enforced).types(&mut enforced.hand), Code);
    guest.syslog.has(&format!("{file} is missing"));
}

#[test]
fn a_spoilt_profile_takes_a_code_under_enforce_and_passes_otherwise() {
    spoil_in_every_way("profile");
}

#[test]
fn a_spoilt_standing_takes_a_code_under_enforce_and_passes_otherwise() {
    spoil_in_every_way("standing");
}

#[test]
fn a_broken_config_or_argument_takes_a_code_and_cannot_exempt_anyone() {
    let guest = Guest::fresh();
    let (mut enforced, monitored) = (
        guest.owner().enforced(),
        guest.user("other", "secret12").monitored(),
    );
    let unenrolled = guest.user("third", "secret");
    guest.configure("[exempt]\nservices = [\"sudo\"]\nremote_sessions = true\n");
    only_a_code_helps_the_enforced(&mut enforced, &monitored, "line 3: unknown field");
    assert!(guest.sudo_from_pipe(&unenrolled, &["secret"]).0);
    guest.configure("[exempt]\nservices = [\"sudo\"]\n");
    sh("chmod 666 /etc/ksd/config.toml");
    only_a_code_helps_the_enforced(&mut enforced, &monitored, "others can write to it");
    sh("rm /etc/ksd/config.toml");
    guest.edit_stack(|stack| stack.replace("pam_ksd.so verify", "pam_ksd.so verfy"));
    only_a_code_helps_the_enforced(&mut enforced, &monitored, "the module's arguments");
}

#[test]
fn spoilt_codes_leave_the_rhythm_working_and_refuse_what_would_take_a_code() {
    let guest = Guest::fresh();
    let mut owner = guest.owner().enforced();
    sh("truncate -s 20 /var/lib/ksd/users/1000/codes");
    assert_eq!(guest.sudo(&owner).types(&mut owner.hand), In);
    assert!(
        !guest
            .sudo_from_pipe(&owner, &[owner.password.as_str(); 3])
            .0
    );
    guest.syslog.has("codes is damaged");
    owner.takes_codes(&mut guest.as_root("ksd-admin codes owner"));
    assert!(
        guest
            .sudo_from_pipe(&owner, &[&owner.password, &owner.phone_code()])
            .0
    );
}

fn on_a_disk_that(spoil: &str, mend: &str, cause: &str) {
    let guest = Guest::fresh();
    sh("mkdir /var/lib/ksd; mount -t tmpfs -o size=1m,mode=711 disk /var/lib/ksd");
    let mut owner = guest.owner().enforced();
    let code = owner.recovery_code();
    let with_code = || {
        guest
            .sudo_from_pipe(&owner, &[&owner.password, &owner.password, &code])
            .0
    };
    sh_status(spoil);
    assert_eq!(guest.sudo(&owner).types(&mut owner.hand.clone()), In);
    guest.syslog.has(cause);
    assert_eq!([with_code(), with_code()], [true, false]);
    let mut impostor = owner.impostor();
    assert!((0..3).all(|_| guest.sudo(&owner).types(&mut impostor) == Retype));

    sh(mend);
    assert!(!with_code());
    assert_eq!(guest.sudo(&owner).keeps_typing(&mut impostor), (Code, 2));
    sh("rm -r /run/ksd");
    assert_eq!((owner.strikes(), with_code()), (5, false));

    sh_status(spoil);
    sh("ksd-admin monitor owner");
    assert_eq!(guest.sudo(&owner).types(&mut impostor), In);
}

#[test]
fn on_a_full_disk_the_owner_gets_sudo_and_strikes_and_spent_codes_still_count() {
    on_a_disk_that(
        "cat /dev/zero >/var/lib/ksd/filler",
        "rm /var/lib/ksd/filler",
        "No space left",
    );
}

#[test]
fn on_a_read_only_disk_the_owner_gets_sudo_and_strikes_and_spent_codes_still_count() {
    on_a_disk_that(
        "mount -o remount,ro /var/lib/ksd",
        "mount -o remount,rw /var/lib/ksd",
        "Read-only",
    );
}

#[test]
fn ten_prompts_that_hear_one_typing_of_an_impostor_give_five_tries() {
    let guest = Guest::fresh();
    let owner = guest.owner().enforced();
    let (listening, typed) = (Barrier::new(11), Barrier::new(11));
    let attempt = || {
        let mut first = Some(rig::PASSWORD.to_owned());
        rig::authenticates("owner", |_| {
            first
                .take()
                .inspect(|_| _ = (listening.wait(), typed.wait()))
        })
    };
    let mut console = guest.as_root("cat >/dev/null");
    std::thread::scope(|scope| {
        let attempts: Vec<_> = (0..10).map(|_| scope.spawn(attempt)).collect();
        listening.wait();
        console.plays(owner.impostor().typing());
        typed.wait();
        assert!(attempts.into_iter().all(|attempt| !attempt.join().unwrap()));
    });
    assert_eq!(
        (
            guest.syslog.count("reason=mismatch"),
            guest.syslog.count("reason=no-tries-left")
        ),
        (5, 5)
    );
}

#[test]
fn neither_an_hour_at_the_prompt_nor_a_change_of_the_clock_costs_the_login() {
    let guest = Guest::fresh();
    let mut owner = guest.owner().enforced();
    let (start, rest) = owner.hand.typing().split_at(8);
    let shown = guest
        .as_user(&guest.user("other", "secret"), "su owner -c true")
        .answers_by(|console| {
            std::thread::sleep(Duration::from_secs(3600));
            console.plays(start);
            guest.days_pass(-400);
            console.plays(rest);
        });
    guest.days_pass(400);
    assert_eq!(shown, In);
}

#[test]
fn setting_the_clock_forward_brings_no_tries_back() {
    let guest = Guest::fresh();
    let owner = guest.owner().enforced();
    let mut impostor = owner.impostor();
    assert_eq!(guest.sudo(&owner).keeps_typing(&mut impostor), (Code, 5));
    guest.days_pass(30);
    assert_eq!(guest.sudo(&owner).keeps_typing(&mut impostor), (Code, 1));
    guest.syslog.has("reason=no-tries-left");
}

/// To the reader, a suspend and a stop are the same: a gap on the clock that counts sleep.
#[test]
fn what_was_typed_before_a_stop_or_on_another_console_is_dropped() {
    let guest = Guest::fresh();
    let mut owner = guest.owner().enforced();
    for interruption in [
        "pkill -STOP -x sudo; sleep 10; pkill -CONT -x sudo",
        "chvt 9; sleep 1; chvt 8; sleep 1",
    ] {
        let (start, rest) = owner.hand.typing().split_at(10);
        let mut sudo = guest.sudo(&owner);
        let shown = sudo.answers_by(|console| {
            console.plays(start);
            sh(interruption);
            console.plays(rest);
        });
        assert_eq!(
            (shown, sudo.types(&mut owner.hand)),
            (Retype, In),
            "{interruption}"
        );
    }
    assert_eq!(guest.syslog.count("reason=not-seen"), 2);
}

#[test]
fn su_killed_at_any_change_to_the_record_leaves_it_whole_with_its_strike() {
    let guest = Guest::fresh();
    let (mut owner, other) = (guest.owner().enforced(), guest.user("other", "secret"));
    sh("cp -aT /var/lib/ksd /rig/kept");
    let mut states = Vec::new();
    for step in 0.. {
        sh("rm -f /run/ksd/*/standing; cp -aT /rig/kept /var/lib/ksd");
        let mut su = guest.as_user(&other, "exec su owner -c true");
        su.shows();
        let tracer = Tracer::attach(sh("pgrep -x su").trim().parse().unwrap());
        su.plays(owner.hand.typing());
        let was_cut_short = tracer.kill_at(step, Steps::Changes);
        states.push((
            owner.strikes(),
            owner.profile().keyboards()[0].1.entries().len(),
        ));
        if !was_cut_short {
            break;
        }
    }
    states.dedup();
    assert_eq!(states, [(0, 30), (1, 30), (1, 31), (0, 31)]);
}
