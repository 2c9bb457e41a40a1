//! `enable` and `disable`: wire the module in and out, and check that it took.

use anyhow::Result;
use ksd_auth::store::Store;
use serde_json::json;

use crate::machine::Machine;
use crate::output::{Exit, Reply};
use crate::wiring::{self, Plan, Wiring};

pub fn enable(machine: &Machine, dry_run: bool) -> Result<Reply> {
    if wiring::installed_module(machine).is_none() {
        return Err(Exit::Refused.because(
            "pam_ksd.so is not among PAM's modules; install the package, or run `make install`",
        ));
    }
    let wanted = if enforces_anyone(machine)? {
        Wiring::Strict
    } else {
        Wiring::Lenient
    };
    if [Some(wanted), Some(Wiring::Strict)].contains(&wiring::of_shared_stack(machine)) {
        return Ok(Reply::unchanged("The module is in the PAM stacks already."));
    }
    change(
        machine,
        wanted,
        dry_run,
        "The module is in the PAM stacks. Only enrolled users' logins change.",
    )
}

pub fn disable(machine: &Machine, dry_run: bool) -> Result<Reply> {
    let stacks = wiring::stacks_with_module(machine);
    if stacks.is_empty() {
        return Ok(Reply::unchanged("The module is in no PAM stack."));
    }
    // Found first, so that a refusal does not leave the machine half unwired.
    if let Some(stack) = stacks.iter().find(|stack| !wiring::is_managed(stack)) {
        return Err(Exit::Refused.because(format!(
            "the PAM stack {stack} was wired by hand; delete its pam_ksd.so lines first, and shorten any jump over them"
        )));
    }
    change(
        machine,
        Wiring::Off,
        dry_run,
        "The module is out of the PAM stacks. Nobody is checked; records stay.",
    )
}

/// Whether anybody is enforced, or may come to be without an administrator present.
pub fn enforces_anyone(machine: &Machine) -> Result<bool> {
    let is_marked = Store::all(&machine.places)?
        .iter()
        .any(Store::is_marked_enforced);
    Ok(is_marked || !machine.config()?.fleet.enforce_groups.is_empty())
}

pub fn rewire(machine: &Machine, wanted: Wiring) -> Result<()> {
    if let Plan::Run(command) = wiring::plan(machine, wanted)? {
        wiring::run(machine, &command)?;
    }
    // pam-auth-update leaves files that were edited by hand as they are, and still reports success.
    let has_taken = match wanted {
        Wiring::Off => wiring::stacks_with_module(machine).is_empty(),
        _ => wiring::of_shared_stack(machine) == Some(wanted),
    };
    if !has_taken {
        let instructions = wiring::instructions("", wanted);
        return Err(Exit::Refused.because(format!(
            "the PAM stacks have changes made by hand, which the distribution's tool leaves alone.\n{instructions}"
        )));
    }
    Ok(())
}

fn change(machine: &Machine, wanted: Wiring, dry_run: bool, done: &str) -> Result<Reply> {
    match wiring::plan(machine, wanted)? {
        Plan::Run(command) if dry_run => Ok(Reply::new(
            format!("Would run: {}", command.join(" ")),
            json!({ "changed": false, "command": command }),
        )),
        Plan::Run(_) => {
            rewire(machine, wanted)?;
            if wanted != Wiring::Off {
                // It would start at the next boot in any case, and a machine may have no systemd.
                let _ = wiring::run(
                    machine,
                    &["systemctl", "start", "ksd-review.timer"].map(String::from),
                );
            }
            Ok(Reply::changed(done))
        }
        Plan::ByHand(instructions) => Ok(Reply {
            exit: if dry_run { Exit::Done } else { Exit::Refused },
            ..Reply::unchanged(format!(
                "This machine has no tool for its PAM stacks. {instructions}\n\
                 Keep a root shell open meanwhile, and run `ksd-admin doctor` afterwards."
            ))
        }),
    }
}
