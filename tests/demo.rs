//! `make demo`: an owner gets in, and someone else with the same password does not.

use std::path::Path;
use std::process::ExitCode;

use rig::{Console, Guest, Hand, PASSWORD, People, Shown, sh};

const REPLAY: &str = "/rig/replay.csv";
const ENROLMENT_DAYS: usize = 3;

fn main() -> ExitCode {
    match cast() {
        Ok((password, days, impostor)) => play(&password, days, impostor),
        Err(error) => {
            println!("DATA is unusable: {error}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

/// The password, the owner's hand on each of four days, and the impostor's.
fn cast() -> Result<(String, Vec<Hand>, Hand), String> {
    if !Path::new(REPLAY).exists() {
        println!(
            "The typists here are simulated. `make demo DATA=file.csv` replays recorded people."
        );
        let mut owner = Hand::simulated(1, PASSWORD);
        let day = |_| Hand::Recorded((0..10).map(|_| owner.typing()).collect());
        return Ok((
            PASSWORD.into(),
            (0..=ENROLMENT_DAYS).map(day).collect(),
            Hand::simulated(2, PASSWORD),
        ));
    }
    let people = People::read(Path::new(REPLAY))?;
    let [owner, impostor, ..] = people.names()[..] else {
        return Err("it has one person, and the demo takes two".into());
    };
    println!("Replaying recorded people: {owner} is the owner, and {impostor} the impostor.");
    let days = people.days(0, ENROLMENT_DAYS + 1)?;
    let impostor = people.days(1, ENROLMENT_DAYS + 1)?.remove(ENROLMENT_DAYS);
    Ok((people.password, days, impostor))
}

fn play(password: &str, mut days: Vec<Hand>, mut impostor: Hand) {
    let guest = Guest::untouched();
    let mut owner = guest.user("owner", password);
    heading("Wiring the module into this throw-away Debian guest");
    print!("{}", sh("ksd-admin enable"));

    heading("Enrolling the owner: ten typings on each of three days");
    for hand in &mut days[..ENROLMENT_DAYS] {
        let typings: Vec<_> = (0..10).map(|_| hand.typing()).collect();
        println!("{}", last_lines(&owner.enrols(&guest, &typings), 3));
        guest.days_pass(1);
    }
    let force = if owner.state() == "monitor" {
        ""
    } else {
        "--force"
    };
    heading(&format!("ksd-admin enforce owner {force}"));
    println!(
        "{}",
        last_lines(&owner.agrees_to_enforcement(&guest, force), 1)
    );

    heading("The owner logs in on tty1, and runs sudo");
    let hand = &mut days[ENROLMENT_DAYS];
    let mut tty1 = guest.login(&owner);
    if report("login", tty1.keeps_typing(hand)) {
        report("sudo", tty1.enters("sudo id").keeps_typing(hand));
    }
    println!("{}", indented(&tty1.text()));
    drop(tty1);

    heading("Someone else logs in with the right password");
    let mut tty1 = guest.login(&owner);
    let (shown, tries) = tty1.keeps_typing(&mut impostor);
    report(
        "login",
        (
            if shown == Shown::Code {
                tty1.gives("")
            } else {
                shown
            },
            tries,
        ),
    );
    println!("{}", indented(&tty1.text()));
    drop(tty1);

    heading("syslog");
    let lines = guest.syslog.lines();
    lines
        .iter()
        .filter(|line| line.contains("pam_ksd"))
        .for_each(|line| println!("{line}"));
    heading("ksd-admin status owner");
    print!("{}", sh("ksd-admin status owner"));
}

fn report(program: &str, (shown, tries): (Shown, usize)) -> bool {
    let verdict = match shown {
        Shown::In => "passed",
        Shown::Code => "asked for a code",
        _ => "refused",
    };
    println!("{program}: {verdict} (typings: {tries})");
    shown == Shown::In
}

fn heading(text: &str) {
    println!("\n== {text}");
}

fn last_lines(console: &Console, count: usize) -> String {
    let text = console.text();
    let lines: Vec<_> = text.lines().collect();
    lines[lines.len() - count..].join("\n")
}

fn indented(text: &str) -> String {
    let lines = text.lines().filter(|line| !line.is_empty());
    lines
        .map(|line| format!("  | {line}"))
        .collect::<Vec<_>>()
        .join("\n")
}
