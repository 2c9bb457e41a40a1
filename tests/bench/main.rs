//! `make bench`: times the module and ksd-admin as users call them. Run it through `bench/run`,
//! which gives the account a yescrypt password in a mount namespace of its own.

use std::path::Path;
use std::time::{Duration, Instant};

use ksd_auth::codes::Codes;
use ksd_auth::record::Record;
use ksd_auth::seal::Sealed;
use ksd_auth::store::Store;
use ksd_auth::{Answer, Authentication, Caller, Outcome, Scope, Secret, Step};
use rig::{
    ACCOUNT, Hand, PASSWORD, SERVICE, Sandbox, authenticates_under, recording_of, released, seed,
};

const ROUNDS: usize = 101;
const LONG: &str = "It was a bright cold day, and 64 keys were not too many to type!";

fn main() {
    let disk = released("ksd-admin").with_file_name("");
    logins(&disk);
    println!("\nOur own work for a typed login, without the key derivation, on tmpfs");
    for (password, logins) in [(".tie5Roanl", 100), (".tie5Roanl", 10_000), (LONG, 100)] {
        own_work(password, logins);
    }
    administration(&disk);
}

/// The variants take turns, so that a busy moment falls on all alike.
fn logins(disk: &Path) {
    let [plain, unenrolled, mut enrolled] = [(); 3].map(|()| Sandbox::inside(disk));
    for sandbox in [&unenrolled, &enrolled] {
        sandbox.write_stack(&released("libpam_ksd.so"), "pam_unix.so try_first_pass");
    }
    plain.write(
        &format!("etc/pam.d/{SERVICE}"),
        "auth required pam_unix.so\n",
    );
    enrolled.enrol(false);
    let mut typed = Sandbox::inside(disk);
    typed.enrol(true);
    let mut hand = typed.owner.clone();
    let mut times: [Vec<Duration>; 4] = Default::default();
    for _ in 0..ROUNDS {
        for (times, sandbox) in times.iter_mut().zip([&plain, &unenrolled, &enrolled]) {
            times.push(enter_to_answer(sandbox));
        }
        times[3].push(typed_login(&typed, PASSWORD, &mut hand, || _ = enter_to_answer(&plain)).0);
    }
    let [plain, unenrolled, unseen, typed] = times.map(median);
    println!("Enter to PAM's answer, median of {ROUNDS}, records on disk");
    println!("  pam_unix alone, with yescrypt          {plain:6.2} ms");
    for (name, time) in [
        ("not enrolled", unenrolled),
        ("enrolled, typing not seen", unseen),
        ("enforced, typed (below the PAM glue)", typed),
    ] {
        println!("  {name:38} {time:6.2} ms  {:.2}x", time / plain);
    }

    let [bare, with_module] = [(); 2].map(|()| Sandbox::inside(disk));
    bare.write(
        &format!("etc/pam.d/{SERVICE}"),
        "auth required pam_permit.so\n",
    );
    let whole = |sandbox: &Sandbox| {
        median(
            (0..ROUNDS)
                .map(|_| timed(|| assert!(sandbox.authenticates(&[]))))
                .collect(),
        )
    };
    println!(
        "Added for a user who is not enrolled, pam_start to pam_end: {:.2} ms",
        whole(&with_module) - whole(&bare)
    );
}

fn enter_to_answer(sandbox: &Sandbox) -> Duration {
    let mut entered = Instant::now();
    let passed = authenticates_under(
        Some(&sandbox.root().join("etc/pam.d")),
        SERVICE,
        ACCOUNT,
        |_| {
            entered = Instant::now();
            Some(PASSWORD.into())
        },
    );
    assert!(
        passed,
        "pam_unix refused the password; run this through tests/bench/run"
    );
    entered.elapsed()
}

/// The module's own calls from Enter on, with a recording in place of the keyboards. Gives the
/// whole time, and the time after `password_module` has run.
fn typed_login(
    sandbox: &Sandbox,
    password: &str,
    hand: &mut Hand,
    password_module: impl FnOnce(),
) -> (Duration, Duration) {
    let caller = Caller {
        user: ACCOUNT.into(),
        service: SERVICE.into(),
        ..Caller::default()
    };
    let Scope::Inside(case) = Scope::of(&caller, &sandbox.places()) else {
        panic!("not enrolled")
    };
    let recording = recording_of(&hand.typing());
    let entered = Instant::now();
    let answer = Answer::recorded(Secret::new(password.as_bytes()), || Some(recording))
        .derive_key_ahead(&case);
    password_module();
    let verifying = timed(|| {
        let scope = Scope::of(&caller, &sandbox.places());
        assert_eq!(
            Authentication::begin(caller.clone(), scope, Some(answer)).1,
            Step::Done(Outcome::Passed)
        );
    });
    (entered.elapsed(), verifying)
}

fn own_work(password: &str, logins: usize) {
    let sandbox = Sandbox::inside(Path::new("/dev/shm"));
    let mut hand = Hand::simulated(1, password);
    seed(
        &sandbox.store(),
        ACCOUNT,
        password,
        &Vec::from_iter((0..logins).map(|_| hand.typing())),
        true,
    );
    // Spinning keeps the processor as awake as pam_unix's hash would.
    let wait_for_key = || {
        let started = Instant::now();
        while started.elapsed() < Duration::from_millis(60) {}
    };
    let time = median(
        (0..ROUNDS)
            .map(|_| typed_login(&sandbox, password, &mut hand, wait_for_key).1)
            .collect(),
    );
    let store = sandbox.store();
    let files = [
        store.path_of::<Record>(),
        store.path_of::<Sealed>(),
        store.path_of::<Codes>(),
    ];
    let bytes: u64 = files
        .iter()
        .map(|path| path.metadata().unwrap().len())
        .sum();
    println!(
        "  {:2} characters, after {logins:5} logins      {time:6.2} ms  record {:.1} KiB",
        password.len(),
        bytes as f64 / 1024.0
    );
}

fn administration(disk: &Path) {
    let mut sandbox = Sandbox::inside(disk);
    let typings: Vec<_> = (0..300).map(|_| sandbox.owner.typing()).collect();
    seed(&sandbox.store(), ACCOUNT, PASSWORD, &typings, false);
    let time = |command: &str| {
        median(
            (0..5)
                .map(|_| timed(|| assert!([0, 5].contains(&sandbox.admin(command).0))))
                .collect(),
        )
    };
    println!("\nksd-admin, median of 5");
    for command in [
        "status nobody",
        "tune nobody",
        "report nobody",
        "export nobody file",
    ] {
        println!("  {command:38} {:6.0} ms", time(command));
    }
    let original = sandbox.store().path_of::<Record>().with_file_name("");
    for uid in 100_001..110_000 {
        let copy = Store::new(&sandbox.places(), uid)
            .path_of::<Record>()
            .with_file_name("");
        std::fs::create_dir(&copy).unwrap();
        for file in ["standing", "codes", "profile"] {
            std::fs::hard_link(original.join(file), copy.join(file)).unwrap();
        }
    }
    for command in [
        "status",
        "status --json",
        "alerts",
        "alerts --emit",
        "doctor",
    ] {
        println!(
            "  {:38} {:6.0} ms",
            format!("{command}, 10,000 users"),
            time(command)
        );
    }
    println!(
        "\npam_ksd.so: {} bytes",
        released("libpam_ksd.so").metadata().unwrap().len()
    );
}

fn timed(work: impl FnOnce()) -> Duration {
    let started = Instant::now();
    work();
    started.elapsed()
}

/// In milliseconds.
fn median(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1000.0
}
