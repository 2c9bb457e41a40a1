//! `alerts --emit`: the daily review of every record.

use anyhow::Result;
use ksd_auth::log::Line;
use ksd_auth::now;
use ksd_auth::record::Record;
use ksd_auth::seal::Sealed;
use ksd_auth::store::Store;
use ksd_rhythm::alert::{Alert, Cause};
use ksd_rhythm::{UnixTime, drift};
use serde_json::json;

use crate::machine::Machine;
use crate::output::{Exit, Reply};

/// What the review finds lasts, and hearing of it every day would teach people to ignore it.
const QUIET_SECONDS: u64 = 7 * UnixTime::DAY;
const LONGEST_RELEARNING_SECONDS: u64 = 14 * UnixTime::DAY;

/// Expiry takes two reviews this far apart, so that one boot with a wrong clock erases nothing.
const SECOND_LOOK_SECONDS: u64 = 12 * UnixTime::HOUR;

#[derive(Default)]
struct Tally {
    sent: usize,
    expired: usize,
}

pub fn run(machine: &Machine) -> Result<Reply> {
    let (mut tally, mut errors) = (Tally::default(), Vec::new());
    // Without the config nothing can be known to have expired, but alerts must still go out.
    let config = machine.config().map_err(|error| errors.push(error)).ok();
    let expiry = config.map_or(UnixTime::default(), |config| config.expiry(now()));
    let stores = Store::all(&machine.places)?;
    errors.extend(
        stores
            .iter()
            .filter_map(|store| review(machine, store, expiry, &mut tally).err()),
    );

    let faults: Vec<_> = errors.iter().map(|error| format!("{error:#}")).collect();
    for fault in &faults {
        // It may be syslog itself that failed. The fault is printed in any case.
        let _ = machine.log(&Line::fault(fault));
    }
    let (Tally { sent, expired }, reviewed) = (tally, stores.len());
    let summary =
        format!("Records reviewed: {reviewed}. Alerts sent: {sent}. Profiles expired: {expired}.");
    let json = json!({
        "changed": sent + expired > 0,
        "reviewed": reviewed,
        "sent": sent,
        "expired": expired,
        "faults": faults,
    });
    let exit = if faults.is_empty() {
        Exit::Done
    } else {
        Exit::Failed
    };
    Ok(Reply {
        exit,
        ..Reply::new(format!("{summary}\n{}", faults.join("\n")), json)
    })
}

fn review(machine: &Machine, store: &Store, expiry: UnixTime, tally: &mut Tally) -> Result<()> {
    let locked = store.lock()?;
    let mut record: Record = locked.require()?;
    let (before, now) = (record.clone(), now());
    raise_alerts(&mut record, now);
    // An alert that syslog did not take is not saved as sent.
    for alert in record.standing.alerts.take_unsent(|_| true) {
        machine.log(&Line::alert(&alert, &record.name).with("count", &alert.count.to_string()))?;
        tally.sent += 1;
    }

    let is_idle = record.last_used < expiry;
    let idle_for = lasting(&mut record.found_idle, is_idle, now);
    if !is_idle || idle_for >= SECOND_LOOK_SECONDS {
        record.standing.end_lapsed_pause(now);
        record.standing.alerts.forget_before(expiry);
        record.standing.scores.retain(|scored| scored.at >= expiry);
    }
    // The enrolment and the codes stay: idleness must not be a way out of enforcement.
    if idle_for >= SECOND_LOOK_SECONDS && record.has_profile {
        locked.remove::<Sealed>()?;
        record.forget_profile();
        record.standing.relearning = false;
        machine.note(&record.name, "profile-expired");
        tally.expired += 1;
    }
    if record != before {
        locked.save_somewhere(&record)?;
    }
    Ok(())
}

fn raise_alerts(record: &mut Record, now: UnixTime) {
    let is_waiting = record.standing.enforced && record.standing.relearning;
    let waited = lasting(&mut record.found_relearning, is_waiting, now);
    for (cause, holds) in [
        (Cause::Drift, drift::is_drifting(&record.standing, now)),
        (Cause::StillRelearning, waited >= LONGEST_RELEARNING_SECONDS),
    ] {
        let is_recent =
            |alert: &Alert| alert.cause == cause && now.seconds_since(alert.at) < QUIET_SECONDS;
        if holds && !record.alerts().iter().any(is_recent) {
            record.standing.alerts.raise(cause, now);
        }
    }
}

/// For how many seconds every review has found a condition to hold.
fn lasting(since: &mut Option<UnixTime>, holds: bool, now: UnixTime) -> u64 {
    *since = holds.then(|| since.unwrap_or(now).min(now));
    since.map_or(0, |since| now.seconds_since(since))
}
