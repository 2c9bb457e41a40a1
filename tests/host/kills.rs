//! SIGKILL at every system call of an update.

use std::io::Write;
use std::process::{Command, Stdio};

use rig::{PASSWORD, Sandbox, Steps, Tracer, sh, stored_profile};

const KILLS: usize = 1000;
const OWNER: u64 = 1;
const IMPOSTOR: u64 = 2;

fn killed_try(sandbox: &Sandbox, typist: u64, typing: usize, step: usize) -> bool {
    let mut command = Command::new(env!("CARGO_BIN_EXE_typed-try"));
    command
        .arg(sandbox.root())
        .args([typist.to_string(), typing.to_string()]);
    let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
    let tracer = Tracer::attach(child.id());
    writeln!(child.stdin.take().unwrap()).unwrap();
    let was_cut_short = tracer.kill_at(step, Steps::All);
    child.wait().unwrap();
    was_cut_short
}

#[test]
fn the_record_always_opens_and_no_strike_is_lost() {
    let mut sandbox = Sandbox::new();
    sandbox.enrol(true);
    assert!(!killed_try(&sandbox, IMPOSTOR, 0, usize::MAX));
    let root = sandbox.root().display();
    sh(&format!("cd '{root}'; cp -a var kept"));

    let (mut kills, mut sweep) = (0, 0);
    while kills < KILLS {
        let typist = [IMPOSTOR, OWNER][sweep % 2];
        let mut states = Vec::new();
        for step in 0.. {
            // Drafts are left lying, as they would be.
            sh(&format!(
                "cd '{root}'; rm -f run/ksd/*/standing; cp -aT kept var"
            ));
            let was_cut_short = killed_try(&sandbox, typist, 30 + sweep, step);
            kills += 1;
            let learnt = stored_profile(&sandbox.store(), PASSWORD).keyboards()[0]
                .1
                .entries()
                .len();
            let strikes = sandbox.record().standing.strikes;
            assert!(typist == OWNER || strikes.evidence().len() == strikes.count());
            states.push((strikes.count(), learnt));
            if !was_cut_short {
                break;
            }
        }
        // The earlier strike stays throughout, and the new one is there before anything else is.
        states.dedup();
        match typist {
            IMPOSTOR => assert_eq!(states, [(1, 30), (2, 30)]),
            _ => assert_eq!(states, [(1, 30), (2, 30), (2, 31), (1, 31)]),
        }
        sweep += 1;
    }
    println!("{kills} kills, in {sweep} sweeps over every step");
    assert_eq!(sh(&format!("find '{root}' -name 'draft-*'")), "");
}
