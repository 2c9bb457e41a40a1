//! The module as a guest in someone else's process, and that someone as an adversary.

use std::io::{Read, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

use rig::Shown::*;
use rig::{Guest, Keyboard, Script, eventually, sh, sh_status};

/// The threads of a process, and the input devices that it has open.
fn threads_and_keyboards(process: &str) -> (usize, usize) {
    let threads = std::fs::read_dir(format!("/proc/{process}/task"))
        .unwrap()
        .count();
    (threads, rig::keyboards_of(process))
}

fn oldest(name: &str) -> String {
    sh(&format!("pgrep -ox {name}")).trim().into()
}

#[test]
fn ctrl_c_at_either_prompt_ends_sudo_at_once_and_leaves_the_terminal_sound() {
    let guest = Guest::fresh();
    let owner = guest.owner().enforced();
    for reaches_retype in [false, true] {
        let mut shell = guest.as_user(
            &owner,
            "trap : INT; sudo -k true; echo status $?; stty -a | grep -o ' echo '; cat",
        );
        if reaches_retype {
            assert_eq!(shell.types(&mut owner.impostor()), Retype);
        }
        shell.shows();
        shell
            .plays(Script::of("Corr").then(Script::control('c')))
            .awaits("status 1")
            .awaits(" echo");
        assert_eq!(sh_status("pgrep -x sudo").0, 1);
    }
    assert_eq!(owner.strikes(), 1);
}

#[test]
fn no_thread_or_descriptor_is_left_however_a_prompt_ends() {
    let guest = Guest::fresh();
    let mut owner = guest.owner().enforced();
    let mut console = guest.as_root("cat >/dev/null");
    let census = || {
        // A thread that has been joined stays in /proc for a moment.
        std::thread::sleep(Duration::from_millis(10));
        (
            threads_and_keyboards("self"),
            std::fs::read_dir("/proc/self/fd").unwrap().count(),
        )
    };
    assert!(!rig::authenticates("owner", |_| None));
    let before = census();

    let abandoned = rig::authenticates("owner", |_| {
        assert!(census().0.0 > before.0.0 && census().0.1 > 0);
        None
    });
    assert_eq!((abandoned, census()), (false, before));
    assert_eq!(
        (
            rig::authenticates("owner", |_| Some("wrong".into())),
            census()
        ),
        (false, before)
    );
    let unplugged = rig::authenticates("owner", |question| {
        let mut keyboard = Keyboard::plug_in("Loose keyboard");
        std::thread::sleep(Duration::from_millis(300));
        keyboard.play(&Script::of("Correct"));
        (question == "Password: ").then(|| owner.password.clone())
    });
    assert_eq!((unplugged, census()), (false, before));
    let typed = rig::authenticates("owner", |_| {
        console.plays(owner.hand.typing());
        Some(owner.password.clone())
    });
    assert_eq!((typed, census()), (true, before));
}

#[test]
fn login_holds_keyboards_only_at_an_enrolled_users_prompt() {
    let guest = Guest::fresh();
    let (mut owner, other) = (guest.owner().enforced(), guest.user("other", "secret"));
    let mut tty1 = guest.login(&other);
    assert_eq!(
        (tty1.shows(), threads_and_keyboards(&oldest("login"))),
        (Password, (1, 0))
    );
    drop(tty1);
    let mut tty1 = guest.login(&owner);
    // The guest's own PS/2 keyboard is the second.
    assert_eq!(
        (tty1.shows(), threads_and_keyboards(&oldest("login"))),
        (Password, (2, 2))
    );
    assert_eq!(
        (
            tty1.types(&mut owner.hand),
            threads_and_keyboards(&oldest("login"))
        ),
        (In, (1, 0))
    );
}

#[test]
fn a_hostile_environment_and_umask_change_nothing() {
    let guest = Guest::fresh();
    let (mut owner, other) = (guest.owner().enforced(), guest.user("other", "secret"));
    let environment = "RUST_MIN_STACK=1 RUST_BACKTRACE=full TMPDIR=/nowhere HOME=/tmp XDG_SEAT=seat9 XDG_SESSION_ID=1 TZ=UTC-99";
    for umask in ["000", "777"] {
        sh("rm -r /run/ksd");
        let su = format!("umask {umask}; {environment} su owner -c true");
        let mut console = guest.as_user(&other, &su);
        assert_eq!(
            [
                console.gives(&owner.password),
                console.types(&mut owner.hand)
            ],
            [Retype, In]
        );
        assert_eq!(
            sh("find /var/lib/ksd/users /run/ksd ! -group root -o ! -perm 600 ! -perm 700"),
            ""
        );
    }
}

/// Sweeps a limit upwards, with the right password and nothing else, until su runs as usual.
fn values_at_which_su_passes(option: &str, values: impl Iterator<Item = u64>) -> Vec<u64> {
    let mut passed = Vec::new();
    sh("chvt 8; chown other /dev/tty8");
    for value in values {
        let su = format!("prlimit --{option}={value} su owner -c 'echo inside'");
        let (_, output) = sh_status(&format!(
            "echo '{}' | setpriv --reuid other --regid other --clear-groups {su}",
            rig::PASSWORD
        ));
        passed.extend(output.contains("inside").then_some(value));
        if output.contains("Password again") {
            return passed;
        }
    }
    panic!("su never ran as usual under --{option}");
}

#[test]
fn no_resource_limit_gets_an_impostor_through_su() {
    let guest = Guest::fresh();
    let (owner, _) = (guest.owner().enforced(), guest.user("other", "secret"));
    guest.edit_stack(|stack| stack.replace("try_first_pass", "try_first_pass nodelay"));
    let kibibytes = |fine_until: u64, step: usize| {
        (0..fine_until)
            .step_by(step)
            .chain((fine_until..1 << 20).step_by(8192))
            .map(|kib| kib << 10)
    };
    let sweeps: [(&str, Vec<u64>); 6] = [
        ("as", kibibytes(12_000, 192).collect()),
        ("data", kibibytes(1500, 32).collect()),
        ("stack", kibibytes(512, 16).collect()),
        ("nofile", (0..40).collect()),
        ("nproc", (0..40).collect()),
        ("fsize", vec![0, 100, 100_000, 1 << 20]),
    ];
    for (limit, values) in sweeps {
        let passed = values_at_which_su_passes(limit, values.into_iter());
        assert!(passed.is_empty(), "--{limit}: {passed:?}");
    }
    guest.syslog.has("file size limit");
    assert_eq!(owner.typings_learnt(), 30);
}

/// The reason why `enforce` takes module_unknown=ignore off the stack.
#[test]
fn a_module_that_cannot_be_loaded_fails_open_only_until_somebody_is_enforced() {
    let guest = Guest::fresh();
    let mut owner = guest.owner().monitored();
    guest.user("other", "secret");
    guest.admin("disable");
    guest.admin("enable");
    let without_module = |owner: &rig::User| {
        sh("cd /usr/lib/*/security; mv pam_ksd.so away");
        let passed = guest.sudo_from_pipe(owner, &[&owner.password]).0;
        sh("cd /usr/lib/*/security; mv away pam_ksd.so");
        passed
    };
    assert!(without_module(&owner));
    sh("rm /var/lib/ksd/users/1000/codes");
    owner.agrees_to_enforcement(&guest, "");
    assert!(!without_module(&owner));

    guest.edit_stack(|stack| {
        stack
            .replace("ignore=ignore", "ignore=ignore module_unknown=ignore")
            .replace("try_first_pass", "try_first_pass nodelay")
    });
    let limits = (0..14_000)
        .step_by(96)
        .chain([1 << 20])
        .map(|kib| kib << 10);
    assert!(!values_at_which_su_passes("as", limits).is_empty());
    assert_eq!(sh_status("ksd-admin doctor").0, 5);
}

#[test]
fn a_caller_who_stops_su_while_it_holds_the_lock_delays_the_owner_and_gains_nothing() {
    let guest = Guest::fresh();
    let (mut owner, other) = (guest.owner().enforced(), guest.user("other", "secret"));
    let store = owner.store();
    let lock = std::fs::File::open("/run/ksd/1000/lock").unwrap();
    let mut su = guest.on_console(9, &other.running("su owner -c true"));
    su.shows();
    let process = nix::unistd::Pid::from_raw(oldest("su").parse().unwrap());
    let held = store.lock().unwrap();
    su.plays(owner.impostor().typing());
    std::thread::sleep(Duration::from_secs(3));
    drop(held);
    // su takes the lock at its next try, and is stopped as soon as its strike is stored.
    while !std::path::Path::new("/run/ksd/1000/standing").exists() {
        std::thread::sleep(Duration::from_micros(50));
    }
    nix::sys::signal::kill(process, nix::sys::signal::SIGSTOP).unwrap();
    assert!(lock.try_lock().is_err());

    assert_eq!(guest.sudo(&owner).types(&mut owner.hand), In);
    let after_owner = owner.record();
    sh("chvt 9; pkill -CONT -x su");
    assert_eq!(su.shows(), Code);
    guest.syslog.has("another took over the record's lock");
    assert_eq!(
        (owner.strikes(), owner.typings_learnt(), owner.record()),
        (1, 31, after_owner)
    );
}

#[test]
fn su_left_at_its_prompt_lets_go_of_the_keyboards_while_somebody_else_has_the_seat() {
    let guest = Guest::fresh();
    let (mut owner, other) = (guest.owner().enforced(), guest.user("other", "secret"));
    let mut tty1 = guest.login(&other);
    assert_eq!(tty1.gives("secret"), In);
    assert_eq!(tty1.enters("su owner").shows(), Password);
    let keyboards_on = |console: u8| {
        sh(&format!("chvt {console}; sleep 1"));
        threads_and_keyboards(&oldest("su")).1
    };
    assert_eq!(
        [keyboards_on(1), keyboards_on(8), keyboards_on(1)],
        [2, 0, 2]
    );
    assert_eq!(tty1.types(&mut owner.hand), In);
}

/// Here that account has the seat too, so its su does listen, as a login prompt would.
#[test]
fn another_account_that_leaves_su_at_its_prompt_sees_no_trace_of_the_consoles_typing() {
    let guest = Guest::fresh();
    let (mut owner, other) = (guest.owner().enforced(), guest.user("other", "secret"));
    let mut su = guest.on_console(9, &other.running("su owner -c true"));
    su.shows();
    let (mut console, process) = (guest.as_user(&other, "cat >/dev/null"), oldest("su"));
    let as_other = |command: &str| sh_status(&other.running(command));
    for private in ["io", "fdinfo/3", "maps", "syscall", "stack"] {
        assert_ne!(
            as_other(&format!("cat /proc/{process}/task/*/{private}")).0,
            0,
            "{private}"
        );
    }
    let public = || {
        let tasks = std::fs::read_dir(format!("/proc/{process}/task"))
            .unwrap()
            .flatten();
        let status: String = tasks
            .map(|task| std::fs::read_to_string(task.path().join("status")).unwrap())
            .collect();
        let total = |name: &str| -> u64 {
            let values = status
                .lines()
                .filter_map(|line| line.strip_prefix(name)?.split_whitespace().next());
            values.map(|value| value.parse::<u64>().unwrap()).sum()
        };
        (total("voluntary_ctxt_switches:"), total("RssAnon:"))
    };
    let mut in_twenty_seconds = |script: Option<Script>| {
        let (started, before) = (std::time::Instant::now(), public());
        script.map(|script| console.plays(script));
        std::thread::sleep(Duration::from_secs(20) - started.elapsed());
        (public().0 - before.0, public().1 - before.1)
    };
    eventually(|| (in_twenty_seconds(None).1 == 0).then_some(())).unwrap();
    let idle = in_twenty_seconds(None);
    let typing = in_twenty_seconds(Some(owner.hand.typing().then(owner.hand.typing())));
    println!(
        "wake-ups and new memory in 20 s: {idle:?} when idle, {typing:?} during 34 keystrokes"
    );
    assert!(typing.0.abs_diff(idle.0) <= 1 && typing.1 == 0);
}

#[test]
fn a_daemons_su_cannot_ride_on_the_owners_typing_at_the_console() {
    let guest = Guest::fresh();
    let (mut owner, _) = (guest.owner().enforced(), guest.user("daemonic", "secret"));
    let mut console = guest.as_user(&owner, "cat >/dev/null");
    let su =
        "sleep 1; exec setpriv --reuid daemonic --regid daemonic --clear-groups su owner -c true";
    let mut su = Command::new("sh")
        .args(["-c", su])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    su.stderr.as_mut().unwrap().read_exact(&mut [0; 5]).unwrap();
    assert_eq!(threads_and_keyboards(&oldest("su")).1, 0);
    console.plays(owner.hand.typing());
    writeln!(su.stdin.take().unwrap(), "{}", owner.password).unwrap();
    assert!(!su.wait().unwrap().success());
    guest.syslog.has("outcome=code reason=not-seen");
}
