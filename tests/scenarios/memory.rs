//! What stays behind in the memory of the program that asked.

use std::os::unix::fs::FileExt;

use ksd_capture::{Listener, Session};
use ksd_rhythm::Typing;
use ksd_rhythm::features::timings;
use rig::Shown::*;
use rig::{Guest, PASSWORD, sh};

/// Every writable mapping of the oldest process of this name.
fn memory_of(name: &str) -> Vec<u8> {
    let process = format!("/proc/{}", sh(&format!("pgrep -ox {name}")).trim());
    let (maps, file) = (
        sh(&format!("cat {process}/maps")),
        std::fs::File::open(format!("{process}/mem")).unwrap(),
    );
    let mut memory = Vec::new();
    for line in maps.lines().filter(|line| line.contains(" rw")) {
        let (start, end) = line.split(' ').next().unwrap().split_once('-').unwrap();
        let [start, end] = [start, end].map(|address| u64::from_str_radix(address, 16).unwrap());
        let mut bytes = vec![0; (end - start) as usize];
        file.read_exact_at(&mut bytes, start).unwrap();
        memory.extend(bytes);
    }
    memory
}

fn found(memory: &[u8], patterns: &[Vec<u8>]) -> usize {
    let occurs = |pattern: &&Vec<u8>| memchr::memmem::find(memory, pattern).is_some();
    patterns.iter().filter(occurs).count()
}

/// Its positions as they lie in memory, as they are encoded for sealing, and in seconds.
fn traces_of(typing: &Typing) -> Vec<Vec<u8>> {
    let ticks = |seconds: Option<f32>| seconds.map_or(0, |s| (s * 1e4).round() as u16 + 1);
    let mut traces = Vec::new();
    for pair in typing.positions().windows(2).skip(1) {
        let [key, dwell, gap] = [
            pair[0].key.0,
            ticks(pair[0].dwell.seconds()),
            ticks(pair[0].down_down.seconds()),
        ];
        traces.push(
            [key, dwell, gap]
                .into_iter()
                .flat_map(u16::to_ne_bytes)
                .collect(),
        );
        traces.push(postcard::to_extend(pair, Vec::new()).unwrap()[1..].to_vec());
    }
    let values = timings(typing)
        .flat_map(|t| [t.dwell, t.down_down, t.flight, t.up_up])
        .flatten();
    traces.extend(values.map(|value| value.to_ne_bytes().to_vec()));
    traces
}

#[test]
fn after_a_login_no_copy_of_the_password_keys_or_timings_is_left() {
    let guest = Guest::fresh();
    let mut owner = guest.owner().enforced();
    let password = [
        PASSWORD.as_bytes()[4..].to_vec(),
        PASSWORD
            .chars()
            .flat_map(|c| u32::from(c).to_ne_bytes())
            .collect(),
    ];
    let mut tty1 = guest.login(&owner);
    tty1.shows();
    // A second listener gets the very timestamps that the module does.
    let witness = Listener::start(&Session::of_this_process()).unwrap();
    assert_eq!(tty1.types(&mut owner.impostor()), Retype);
    let (start, rest) = owner.hand.typing().split_at(8);
    tty1.plays(start);
    std::thread::sleep(std::time::Duration::from_millis(250));
    let meanwhile = memory_of("login");
    assert_eq!(tty1.plays(rest).shows(), In);
    let afterwards = memory_of("login");

    let events = witness.stop().take_recording().unwrap().events;
    let as_micros = events.iter().map(|event| event.at.0.to_ne_bytes().to_vec());
    let as_timeval = events.iter().map(|e| {
        [e.at.0 / 1_000_000, e.at.0 % 1_000_000]
            .map(i64::to_ne_bytes)
            .concat()
    });
    let timestamps: Vec<_> = as_micros.chain(as_timeval).collect();
    let profile = owner.profile();
    let learnt = &profile.keyboards()[0].1.entries()[28..];
    let typings: Vec<_> = learnt
        .iter()
        .flat_map(|entry| traces_of(&entry.typing))
        .collect();
    for (name, patterns) in [
        ("password", &password[..]),
        ("timestamps", &timestamps),
        ("typings", &typings),
    ] {
        let [before, after] = [&meanwhile, &afterwards].map(|memory| found(memory, patterns));
        println!("{name}: {before} traces during the retype, {after} afterwards");
        assert!(before > 0, "the search for {name} is blind");
        // Among some hundred four-byte patterns, one may turn up by chance.
        assert!(after <= usize::from(name == "typings"), "{name}");
    }
}
