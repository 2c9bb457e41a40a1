//! The commands that loosen or undo: `monitor`, `pause`, `unlock`, `relearn` and `remove`.

use anyhow::Result;
use ksd_auth::codes::Codes;
use ksd_auth::record::Record;
use ksd_auth::seal::Sealed;
use ksd_auth::store::Store;
use ksd_auth::{User, now};
use ksd_rhythm::Stage;

use super::status;
use crate::machine::Machine;
use crate::output::{Exit, Reply, local_time};

/// Fewer would not even tell the owner's new rhythm from a few bad days.
const FEWEST_CANDIDATES: u32 = 5;

pub fn monitor(machine: &Machine, name: &str) -> Result<Reply> {
    let fleet_enforces = is_in_fleet_group(machine, name, |fleet| fleet.enforce_groups);
    machine.update(name, |_, record| {
        let was_enforced = std::mem::take(&mut record.standing.enforced);
        let is_newly_held = (was_enforced || fleet_enforces)
            && !std::mem::replace(&mut record.is_held_in_monitor, true);
        record.standing.strikes.clear();
        if !was_enforced && !is_newly_held {
            return Ok(Reply::unchanged(format!("{name} is not enforced.")));
        }
        machine.note(name, "monitored");
        Ok(Reply::changed(format!(
            "{name} is not enforced until you run `ksd-admin enforce`. Logins are still scored."
        )))
    })
}

/// Without a length, it ends the pause.
pub fn pause(machine: &Machine, name: &str, seconds: Option<u64>) -> Result<Reply> {
    machine.update(name, |_, record| {
        let was_paused = record.standing.stage(now()) == Stage::Paused;
        record.standing.pause = seconds.map(|seconds| (now(), now().plus(seconds)));
        Ok(match record.standing.pause {
            Some((_, until)) => {
                machine.note(name, "paused");
                Reply::changed(format!(
                    "Until {}, {name}'s password alone is enough, and nothing is learnt. \
                     A lock screen can tell so only through ksd-helper.",
                    local_time(until)
                ))
            }
            None if was_paused => {
                machine.note(name, "resumed");
                Reply::changed(format!("{name}'s pause has ended."))
            }
            None => Reply::unchanged(format!("{name} is not paused.")),
        })
    })
}

pub fn unlock(machine: &Machine, name: &str) -> Result<Reply> {
    machine.update(name, |locked, record| {
        let strikes = record.standing.strikes.count();
        record.standing.strikes.clear();
        // Damaged codes are no reason to leave the strikes.
        let mut codes = locked.load::<Codes>().ok().flatten();
        let had_mistakes = codes.as_mut().is_some_and(Codes::forgive_mistakes);
        if let Some(codes) = codes.filter(|_| had_mistakes) {
            locked.save_somewhere(&codes)?;
        }
        if strikes == 0 && !had_mistakes {
            return Ok(Reply::unchanged(format!(
                "{name} has no strikes and no wrong codes."
            )));
        }
        machine.note(name, "unlocked");
        Ok(Reply::changed(format!(
            "Cleared {name}'s strikes ({strikes}) and wrong codes."
        )))
    })
}

pub fn relearn(machine: &Machine, name: &str, adopt: bool) -> Result<Reply> {
    machine.update(name, |locked, record| {
        if adopt {
            return adopt_candidate(machine, name, record);
        }
        let waits_for_code = record.standing.stage(now()) == Stage::Enforce;
        if !locked.remove::<Sealed>()? && !record.has_profile && !waits_for_code {
            return Ok(Reply::unchanged(format!(
                "{name} has no profile to forget."
            )));
        }
        record.standing.start_relearning();
        record.forget_profile();
        machine.note(name, "relearning");
        let then = status::relearning_note(record);
        Ok(Reply::changed(format!(
            "Forgot {name}'s rhythm. Their next logins teach it anew.{then}"
        )))
    })
}

pub fn remove(machine: &Machine, name: &str) -> Result<Reply> {
    let mut removed = false;
    for store in stores_named(machine, name)? {
        removed |= store.lock()?.remove_everything()?;
    }
    if !removed {
        return Ok(Reply::unchanged(format!("Nothing is kept about {name}.")));
    }
    machine.note(name, "removed");
    let again = match is_in_fleet_group(machine, name, |fleet| fleet.enroll_groups) {
        true => {
            " They are in one of the config's enroll-groups, so their next login enrols them again."
        }
        false => "",
    };
    Ok(Reply::changed(format!(
        "Erased {name}'s profile, scores, alerts and codes.{again}"
    )))
}

fn adopt_candidate(machine: &Machine, name: &str, record: &mut Record) -> Result<Reply> {
    let count = record.candidates;
    if count < FEWEST_CANDIDATES {
        return Err(Exit::Refused.because(format!(
            "{name}'s candidate has {count} typings, and needs {FEWEST_CANDIDATES}; it grows under monitor, \
             or you can run `relearn` without --adopt"
        )));
    }
    let then = status::relearning_note(record);
    let message = format!(
        "At {name}'s next login, the {count} typings that missed become their profile.{then}"
    );
    if std::mem::replace(&mut record.adopts_candidate, true) {
        return Ok(Reply::unchanged(message));
    }
    machine.note(name, "candidate-chosen");
    Ok(Reply::changed(message))
}

/// The account may be gone already. Then its record is found by the name in it, or by number.
fn stores_named(machine: &Machine, name: &str) -> Result<Vec<Store>> {
    let account = User::named(name)?;
    let is_theirs = |store: &Store| match &account {
        Some(account) => store.uid() == account.uid,
        None if store.uid().to_string() == name => true,
        // A renamed user's record keeps the old name until their next login.
        None => {
            store
                .load::<Record>()
                .is_ok_and(|record| record.is_some_and(|r| r.name == name))
                && User::numbered(store.uid()).is_ok_and(|owner| owner.is_none())
        }
    };
    Ok(Store::all(&machine.places)?
        .into_iter()
        .filter(is_theirs)
        .collect())
}

/// A broken config must not stand in the way of these commands, which are the way back in.
fn is_in_fleet_group(
    machine: &Machine,
    name: &str,
    groups: fn(ksd_auth::config::Fleet) -> Vec<String>,
) -> bool {
    let groups = groups(machine.config().unwrap_or_default().fleet);
    User::named(name).is_ok_and(|user| user.is_some_and(|user| user.is_in_any(&groups)))
}
