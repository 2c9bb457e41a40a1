//! `status`: where users stand, from the plain part of their records.

use anyhow::Result;
use ksd_auth::codes::Codes;
use ksd_auth::log::keyboard_label;
use ksd_auth::now;
use ksd_auth::record::Record;
use ksd_auth::seal::Sealed;
use ksd_auth::store::Store;
use ksd_rhythm::evidence::impostors_in;
use ksd_rhythm::maturity::{DAYS_NEEDED, Maturity, OUT_OF, PASSES_NEEDED};
use ksd_rhythm::standing::Scored;
use ksd_rhythm::strikes::TRIES;
use ksd_rhythm::{Stage, UnixTime};
use serde_json::{Value, json};

use crate::machine::Machine;
use crate::output::{Exit, Reply, json_number, json_time, local_time, percent, table};

const SCORES_DRAWN: usize = 50;
const CHART_ROWS_PER_SIDE: i32 = 4;

pub fn of_user(machine: &Machine, name: &str) -> Result<Reply> {
    let user = machine.user(name)?;
    let (record, now) = (user.record()?, now());
    let standing = &record.standing;
    let threshold = standing
        .threshold
        .unwrap_or(machine.config()?.preset.threshold());
    let codes = user.store.load::<Codes>();
    let fault = match record.has_profile {
        true => user.store.require::<Sealed>().err(),
        false => None,
    };
    let faults: Vec<_> = fault
        .iter()
        .chain(codes.as_ref().err())
        .map(ToString::to_string)
        .collect();
    let codes_left = codes
        .ok()
        .flatten()
        .map(|codes| codes.recovery_codes_left());

    let own = if standing.threshold.is_some() {
        "their own"
    } else {
        "the config's"
    };
    let mut rows = vec![
        ("User", user.name.clone()),
        ("State", state(&record, now)),
        ("Profile", maturity(&standing.maturity)),
        (
            "Threshold",
            format!(
                "{threshold:.1}, {own}: about {} of impostors get in",
                percent(impostors_in(threshold))
            ),
        ),
        (
            "Strikes",
            format!("{} of {TRIES}", standing.strikes.count()),
        ),
        (
            "Codes",
            codes_left.map_or("none".into(), |left| {
                format!("phone, and {left} for recovery")
            }),
        ),
        ("Last used", local_time(record.last_used)),
    ];
    let keyboards = record.keyboards.iter();
    rows.extend(keyboards.map(|(k, typings)| {
        (
            "Keyboard",
            format!("{}: {typings} typings", keyboard_label(k)),
        )
    }));
    if record.candidates > 0 {
        rows.push((
            "Candidate",
            format!(
                "{} typings that missed; see `relearn --adopt`",
                record.candidates
            ),
        ));
    }
    if let Some(alert) = standing.alerts.all().last() {
        rows.push((
            "Last alert",
            format!("{}, {}", alert.cause.name(), local_time(alert.at)),
        ));
    }
    rows.extend(faults.iter().map(|fault| ("Fault", fault.clone())));
    let text = table(rows.into_iter().map(|(label, value)| [label.into(), value]));

    let mut json = summary(&user.store, &record, codes_left, now);
    json["user"] = user.name.into();
    json["threshold"] = json_number(threshold).into();
    json["faults"] = faults.into();
    json["scores"] = (standing.scores.iter())
        .map(
            |s| json!({ "at": json_time(s.at), "score": json_number(s.score), "passed": s.passed }),
        )
        .collect();
    Ok(Reply::new(text + &chart(&standing.scores, threshold), json))
}

/// Names come from the records: looking ten thousand users up would take minutes.
pub fn of_everyone(machine: &Machine) -> Result<Reply> {
    let now = now();
    let mut rows = vec![
        [
            "USER",
            "STATE",
            "MATURE",
            "STRIKES",
            "CODES",
            "ALERTS",
            "LAST USED",
        ]
        .map(String::from),
    ];
    let (mut users, mut faults) = (Vec::new(), String::new());
    for store in Store::all(&machine.places)? {
        let record = match store.require::<Record>() {
            Ok(record) => record,
            Err(fault) => {
                faults += &format!("user number {}: {fault}\n", store.uid());
                users.push(json!({ "uid": store.uid(), "faults": [fault.to_string()] }));
                continue;
            }
        };
        let codes_left = store
            .load::<Codes>()
            .ok()
            .flatten()
            .map(|codes| codes.recovery_codes_left());
        let standing = &record.standing;
        rows.push([
            record.name.clone(),
            standing.stage(now).name().to_owned()
                + if standing.relearning {
                    " (relearning)"
                } else {
                    ""
                },
            (if standing.maturity.is_reached() {
                "yes"
            } else {
                "no"
            })
            .into(),
            standing.strikes.count().to_string(),
            codes_left.map_or("-".into(), |left| left.to_string()),
            standing.alerts.all().len().to_string(),
            local_time(record.last_used),
        ]);
        users.push(summary(&store, &record, codes_left, now));
    }
    let exit = if faults.is_empty() {
        Exit::Done
    } else {
        Exit::Failed
    };
    let text = match users.is_empty() {
        true => "Nobody is enrolled. Start with `ksd-admin enroll USER`.".into(),
        false => table(rows) + &faults,
    };
    Ok(Reply {
        exit,
        ..Reply::new(text, users.into())
    })
}

pub fn maturity(maturity: &Maturity) -> String {
    if maturity.is_reached() {
        return "mature".into();
    }
    format!(
        "not yet mature; typed on {} of {DAYS_NEEDED} days, and {} of the last {OUT_OF} passed, where it takes {PASSES_NEEDED}",
        maturity.days(),
        maturity.passes(),
    )
}

/// For a message about a profile that starts anew.
pub fn relearning_note(record: &Record) -> &'static str {
    match record.standing.enforced {
        true => " They are only monitored until it is mature.",
        false => "",
    }
}

pub fn state(record: &Record, now: UnixTime) -> String {
    let standing = &record.standing;
    let then = if standing.enforced {
        ", then enforced again"
    } else {
        ""
    };
    match (standing.stage(now), standing.pause) {
        (Stage::Paused, Some((_, until))) => format!("paused until {}{then}", local_time(until)),
        (Stage::Monitor, _) if standing.relearning => {
            format!("monitor, until the new profile is mature{then}")
        }
        (stage, _) => stage.name().into(),
    }
}

fn summary(store: &Store, record: &Record, codes_left: Option<usize>, now: UnixTime) -> Value {
    let standing = &record.standing;
    let pause = standing
        .pause
        .filter(|_| standing.stage(now) == Stage::Paused);
    let keyboards = record.keyboards.iter();
    json!({
        "user": record.name,
        "uid": store.uid(),
        "state": standing.stage(now).name(),
        "enforced": standing.enforced,
        "relearning": standing.relearning,
        "paused_until": pause.map(|(_, until)| json_time(until)),
        "mature": standing.maturity.is_reached(),
        "days": standing.maturity.days(),
        "recent_passes": standing.maturity.passes(),
        "strikes": standing.strikes.count(),
        "recovery_codes": codes_left,
        "candidates": record.candidates,
        "alerts": standing.alerts.all().len(),
        "last_used": json_time(record.last_used),
        "keyboards": Value::from_iter(keyboards.map(|(k, n)| json!({ "keyboard": keyboard_label(k), "typings": n }))),
    })
}

/// A column for each score, about the line of the threshold. ASCII, which every console can draw.
fn chart(scores: &[Scored], threshold: f32) -> String {
    let scores = &scores[scores.len().saturating_sub(SCORES_DRAWN)..];
    if scores.is_empty() {
        return String::new();
    }
    let reach = scores
        .iter()
        .map(|s| (s.score - threshold).abs())
        .fold(1.0, f32::max);
    let step = reach / CHART_ROWS_PER_SIDE as f32;
    let row = |row: i32| {
        let mark = |scored: &Scored| match ((scored.score - threshold) / step).round() as i32 == row
        {
            true if scored.passed => 'o',
            true => 'x',
            false if row == 0 => '-',
            false => ' ',
        };
        let marks: String = scores.iter().map(mark).collect();
        format!(
            "{:6.1} |{}\n",
            threshold + row as f32 * step,
            marks.trim_end()
        )
    };
    let rows: String = (-CHART_ROWS_PER_SIDE..=CHART_ROWS_PER_SIDE)
        .rev()
        .map(row)
        .collect();
    format!("\nRecent scores, oldest first: o passed, x did not, - the threshold\n{rows}")
}
