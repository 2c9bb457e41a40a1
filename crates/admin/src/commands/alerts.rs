//! `alerts`: lists what has been raised.

use anyhow::Result;
use ksd_auth::record::Record;
use ksd_auth::store::Store;
use ksd_rhythm::alert::Cause;
use serde_json::json;

use crate::machine::Machine;
use crate::output::{Reply, json_time, local_time, table};

pub fn list(machine: &Machine, name: Option<&str>) -> Result<Reply> {
    let mut records = Vec::new();
    if let Some(name) = name {
        records.push(machine.user(name)?.record()?);
    } else {
        for store in Store::all(&machine.places)? {
            match store.require::<Record>() {
                Ok(record) => records.push(record),
                Err(fault) => eprintln!("ksd-admin: {fault}"),
            }
        }
    }
    let of_record = |record| {
        Record::alerts(record)
            .iter()
            .map(move |alert| (&record.name, alert))
    };
    let mut alerts: Vec<_> = records.iter().flat_map(of_record).collect();
    alerts.sort_by_key(|(_, alert)| alert.at);

    let header = ["TIME", "USER", "ALERT", "TIMES", "MEANING"].map(String::from);
    let rows = alerts.iter().map(|(user, alert)| {
        let cause = alert.cause;
        [
            local_time(alert.at),
            user.to_string(),
            cause.name().into(),
            alert.count.to_string(),
            meaning(cause).into(),
        ]
    });
    let json = alerts.iter().map(|(user, alert)| {
        json!({
            "at": json_time(alert.at),
            "user": user,
            "alert": alert.cause.name(),
            "count": alert.count,
            "urgent": alert.cause.is_urgent(),
            "sent": alert.sent,
        })
    });
    let text = if alerts.is_empty() {
        "No alerts.".into()
    } else {
        table([header].into_iter().chain(rows))
    };
    Ok(Reply::new(text, json.collect()))
}

pub fn meaning(cause: Cause) -> &'static str {
    match cause {
        Cause::AnotherTypist => "the right password keeps coming in another rhythm",
        Cause::Replay => "a typing repeated an earlier one too exactly for a hand",
        Cause::StrikesExhausted => "five tries with the right password were not recognised",
        Cause::PasswordChanged => "the password no longer opens the profile",
        Cause::UpdateBeyondNorm => "a login moved the profile more than is usual for this user",
        Cause::StillRelearning => "enforcement has waited two weeks for a new profile to mature",
        Cause::Drift => "scores have been sinking over several days",
    }
}
