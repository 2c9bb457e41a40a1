//! `alerts --emit`: the daily review of every record.

use anyhow::Result;
use ksd_auth::config::Config;
use ksd_auth::log::{Line, Priority};
use ksd_auth::now;
use ksd_auth::record::Record;
use ksd_auth::seal::Sealed;
use ksd_auth::store::Store;
use ksd_rhythm::alert::Cause;
use ksd_rhythm::{UnixTime, drift};
use serde_json::json;

use crate::machine::Machine;
use crate::output::{Exit, Reply};

/// Drift lasts, and hearing of it every day would teach people to ignore it.
const DRIFT_QUIET_SECONDS: u64 = 7 * UnixTime::DAY;

#[derive(Default)]
struct Tally {
    sent: usize,
    expired: usize,
}

pub fn run(machine: &Machine) -> Result<Reply> {
    let config = machine.config()?;
    let (mut tally, mut faults) = (Tally::default(), Vec::new());
    let stores = Store::all(&machine.places)?;
    for store in &stores {
        if let Err(error) = review(machine, &config, store, &mut tally) {
            let fault = format!("{error:#}");
            let _ = machine.log(&Line::new(Priority::Error).with("fault", &fault));
            faults.push(fault);
        }
    }
    let Tally { sent, expired } = tally;
    let summary = format!(
        "Records reviewed: {}. Alerts sent: {sent}. Profiles expired: {expired}.",
        stores.len()
    );
    let json = json!({ "changed": sent + expired > 0, "reviewed": stores.len(), "sent": sent, "expired": expired, "faults": faults });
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

fn review(machine: &Machine, config: &Config, store: &Store, tally: &mut Tally) -> Result<()> {
    let locked = store.lock()?;
    let mut record: Record = locked.require()?;
    let (before, now) = (record.clone(), now());
    let is_recent_drift = |alert: &ksd_rhythm::alert::Alert| {
        alert.cause == Cause::Drift && now.seconds_since(alert.at) < DRIFT_QUIET_SECONDS
    };
    if drift::is_drifting(&record.standing, now) && !record.alerts().iter().any(is_recent_drift) {
        record.standing.alerts.raise(Cause::Drift, now);
    }
    // An alert that syslog did not take is not saved as sent.
    for alert in record.standing.alerts.take_unsent(|_| true) {
        machine.log(&Line::alert(&alert, &record.name).with("count", &alert.count.to_string()))?;
        tally.sent += 1;
    }

    record.standing.end_lapsed_pause(now);
    let expiry = config.expiry(now);
    record.standing.alerts.forget_before(expiry);
    record.standing.scores.retain(|scored| scored.at >= expiry);
    // The enrolment and the codes stay: idleness must not be a way out of enforcement.
    if record.last_used < expiry && record.has_profile {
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
