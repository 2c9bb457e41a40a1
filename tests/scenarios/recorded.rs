//! Real people from Killourhy and Maxion's CMU benchmark, replayed through uinput.

use std::path::Path;

use rig::Shown::*;
use rig::{Guest, Hand, People, largest_gap_ms};

const OWNERS: usize = 5;
const LOGINS: usize = 4;
const IMPOSTORS: usize = 4;
const ENROLMENT_DAYS: usize = 3;

fn people() -> Option<People> {
    let file = Path::new("/rig/cmu.csv");
    if !file.exists() {
        println!("skipped: the CMU data set is absent");
        return None;
    }
    Some(People::read(file).unwrap())
}

fn days(people: &People, person: usize) -> Vec<Hand> {
    people.days(person, ENROLMENT_DAYS + 1).unwrap()
}

/// The file's first five people own the accounts, and the next twenty try them.
#[test]
fn recorded_owners_pass_and_other_people_with_the_password_are_stopped() {
    let Some(people) = people() else { return };
    let guest = Guest::fresh();
    let (mut first_try, mut to_code, mut impostors_in) = (0, 0, 0);
    for person in 0..OWNERS {
        let name = people.names()[person];
        let mut owner = guest.user(name, &people.password);
        let mut days = days(&people, person);
        for hand in &mut days[..ENROLMENT_DAYS] {
            owner.enrols(&guest, &Vec::from_iter((0..10).map(|_| hand.typing())));
            guest.days_pass(1);
        }
        owner.agrees_to_enforcement(&guest, "--force");

        let record = format!("/var/lib/ksd/users/{}", owner.store().uid());
        rig::sh(&format!("cp -aT {record} /rig/{name}"));
        let mut intruders = 0;
        for other in 0..IMPOSTORS {
            let mut hand =
                self::days(&people, OWNERS + person * IMPOSTORS + other).remove(ENROLMENT_DAYS);
            intruders += usize::from(guest.sudo(&owner).keeps_typing(&mut hand).0 == In);
            rig::sh(&format!("cp -aT /rig/{name} {record}"));
        }

        let mut hand = people.session(person, ENROLMENT_DAYS);
        let mut tries = Vec::new();
        for login in 0..LOGINS {
            let mut console = if login == 0 {
                guest.login(&owner)
            } else {
                guest.sudo(&owner)
            };
            let (shown, count) = console.keeps_typing(&mut hand);
            if shown == Code {
                to_code += 1;
                assert_eq!(console.gives(&owner.recovery_code()), In);
            }
            first_try += usize::from((shown, count) == (In, 1));
            tries.push(count);
        }
        impostors_in += intruders;
        println!("{name}: typings per login {tries:?}; {intruders} of {IMPOSTORS} impostors in");
    }
    let (logins, impostors) = (OWNERS * LOGINS, OWNERS * IMPOSTORS);
    println!(
        "{first_try} of {logins} logins at the first try, {to_code} by code; {impostors_in} of {impostors} impostors in"
    );
    // Loose, as so few people measure nothing finely. The lab's protocols do that.
    assert!(first_try * 10 >= logins * 6 && to_code <= 2 && impostors_in * 4 <= impostors);
}

#[test]
fn what_the_module_captures_matches_the_file_to_a_millisecond() {
    let Some(people) = people() else { return };
    let guest = Guest::fresh();
    let owner = guest.user("owner", &people.password);
    guest.admin("enroll owner --passive");
    let mut worst: f32 = 0.0;
    for person in 0..10 {
        let script = people.session(person, 7).typing();
        assert_eq!(guest.sudo(&owner).answers(script.clone()), In);
        worst = worst.max(largest_gap_ms(&owner.last_typing(), &script.typing()));
    }
    println!("the largest gap over ten people's typings is {worst:.2} ms");
    assert!(worst <= 1.0);
}
