//! Ten thousand authentications in one process. It has a process to itself, to count in.

use rig::{PASSWORD, Sandbox, typed_try};

const AUTHENTICATIONS: usize = 10_000;
const WARM_UP: usize = 200;

/// Resident kibibytes, threads and descriptors.
fn census() -> [usize; 3] {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let field = |name| {
        status
            .lines()
            .find_map(|line| {
                line.strip_prefix(name)?
                    .split_whitespace()
                    .next()?
                    .parse()
                    .ok()
            })
            .unwrap()
    };
    [
        field("VmRSS:"),
        field("Threads:"),
        std::fs::read_dir("/proc/self/fd").unwrap().count(),
    ]
}

#[test]
fn memory_threads_and_descriptors_stay_flat() {
    stay_flat_when_answering_one_prompt_in(10);
}

#[test]
#[ignore = "it takes ten minutes"]
fn and_when_every_prompt_is_answered() {
    stay_flat_when_answering_one_prompt_in(1);
}

fn stay_flat_when_answering_one_prompt_in(so_many: usize) {
    let mut sandbox = Sandbox::inside("/dev/shm".as_ref());
    sandbox.enrol(false);
    let mut hand = sandbox.owner.clone();
    // The other prompts are abandoned, which takes the other way out of the module. There is no
    // keyboard here, so now and then a recorded typing goes through the same scoring code.
    let mut authenticate = |n: usize| {
        if n.is_multiple_of(50) {
            typed_try(&sandbox.places(), PASSWORD, &hand.typing());
        }
        let answers: &[&str] = if n.is_multiple_of(so_many) {
            &[PASSWORD]
        } else {
            &[]
        };
        assert_eq!(sandbox.authenticates(answers), !answers.is_empty());
    };
    (0..WARM_UP).for_each(&mut authenticate);
    let before = census();
    (WARM_UP..AUTHENTICATIONS).for_each(authenticate);
    let after = census();
    println!(
        "KiB, threads, descriptors: {before:?} after {WARM_UP}, and {after:?} after {AUTHENTICATIONS}"
    );
    assert_eq!(before[1..], after[1..]);
    assert!(after[0] <= before[0] + 256);
}
