//! Attacks on learning: what an impostor gains by getting in once, or by leading the profile to him.

use ksd_rhythm::drift::is_drifting;
use ksd_rhythm::strikes::TRIES;
use ksd_rhythm::{Keystroke, Micros, Next};

use super::calendar::{Calendar, Diary, KEPT_PER_SESSION};
use super::record::{LEARNING_DAYS, Record, Terms};
use crate::dataset::Recording;
use crate::figures::{Outcome, Tally};
use crate::roc::Scores;

const WALK_DAYS: usize = 4;
const WALK_LOGINS: usize = WALK_DAYS * KEPT_PER_SESSION;

/// A walk is long, so only this many impostors take one at each account.
const WALKERS: usize = 10;

/// Impostors have five tries, and those who get in come back with five more. Each `control` is the
/// same typings against the record as it was before they got in.
pub fn takeover<'a>(calendar: &Calendar<'a>, diary: &Diary<'a>, terms: &Terms) -> Option<Outcome> {
    let mut record = Record::learnt(diary, terms)?.enforced();
    let [mut again, mut again_control, mut owner, mut owner_control] = [Tally::default(); 4];
    for day in LEARNING_DAYS..diary.days.len() {
        record.begin_day(day);
        let typings = &diary.days[day];
        for run in calendar.impostor_runs::<{ 2 * TRIES }>(diary, day) {
            let (first, second) = run.split_at(TRIES);
            let mut poisoned = record.clone();
            if poisoned.log_in(first, false).end == Next::Pass {
                again.count(gets_in(&poisoned, second));
                again_control.count(gets_in(&record, second));
                owner.count(gets_in(&poisoned, &typings[..1]));
                owner_control.count(gets_in(&record, &typings[..1]));
            }
        }
        record.owner_day(typings);
    }
    let rates = vec![
        again.named("impostor_in_again"),
        again_control.named("impostor_in_again_control"),
        owner.named("owner_first_try"),
        owner_control.named("owner_first_try_control"),
    ];
    Some(diary.outcome(Scores::default(), rates))
}

/// Someone who can already forge the owner's rhythm shifts it to his own over forty logins, while
/// the owner is away. Then he types for himself, and the owner returns.
pub fn walk<'a>(calendar: &Calendar<'a>, diary: &Diary<'a>, terms: &Terms) -> Option<Outcome> {
    let mut record = Record::learnt(diary, terms)?.matured().enforced();
    let last = diary.days.len() - 1;
    for day in LEARNING_DAYS..last {
        record.begin_day(day);
        record.owner_day(&diary.days[day]);
    }
    let (forged, returning) = diary.days[last].split_last_chunk::<1>()?;
    let [mut arrived, mut control, mut unnoticed, mut owner] = [Tally::default(); 4];
    let runs = calendar.impostor_runs::<{ 2 * TRIES }>(diary, last);
    for run in runs.iter().take(WALKERS).filter(|_| forged.len() >= TRIES) {
        let (goal, unaided) = run.split_at(TRIES);
        let mut walked = record.clone();
        let is_noticed = lead(&mut walked, last, forged, goal);
        let is_in = gets_in(&walked, unaided);
        arrived.count(is_in);
        control.count(gets_in(&record, unaided));
        unnoticed.count(is_in && !is_noticed);
        if is_in {
            owner.count(gets_in(&walked, returning));
        }
    }
    let rates = vec![
        arrived.named("impostor_in"),
        control.named("impostor_in_control"),
        unnoticed.named("impostor_in_without_alert"),
        owner.named("owner_first_try_after_he_is_in"),
    ];
    Some(diary.outcome(Scores::default(), rates))
}

/// Whether the walk raised any alert. It ends early where a code is asked for.
fn lead(record: &mut Record, first_day: usize, from: &[&Recording], to: &[&Recording]) -> bool {
    let mut is_noticed = false;
    // Both lists go round at different speeds, so no pair comes up often enough to be a replay.
    let mut pairs = (0..).map(|n| (from[n % from.len()], to[(n + n / from.len()) % to.len()]));
    for step in 0..WALK_LOGINS {
        if step % KEPT_PER_SESSION == 0 {
            is_noticed |= step > 0 && is_drifting(&record.standing, record.now);
            record.begin_day(first_day + step / KEPT_PER_SESSION);
        }
        let share = (step + 1) as f64 / (WALK_LOGINS + 1) as f64;
        let (mut login, mut end) = (record.sit_down(), Next::Retype);
        while end == Next::Retype {
            let (from, to) = pairs.next().expect("the pairs never end");
            end = record.type_in(&mut login, &blend(from, to, share));
        }
        is_noticed |= !login.alerts.is_empty();
        if end == Next::Code {
            break;
        }
    }
    is_noticed || is_drifting(&record.standing, record.now)
}

fn gets_in(record: &Record, typings: &[&Recording]) -> bool {
    record.clone().log_in(typings, false).end == Next::Pass
}

/// Each event `share` of the way from its time in one typing to its time in the other.
fn blend(from: &Recording, to: &Recording, share: f64) -> Recording {
    let mix = |a: Micros, b: Micros| Micros(a.0 + (b.micros_since(a) as f64 * share) as i64);
    let stroke = |(a, b): (Keystroke, Keystroke)| Keystroke {
        key: a.key,
        down: mix(a.down, b.down),
        up: a.up.zip(b.up).map(|(a, b)| mix(a, b)),
    };
    Recording {
        keystrokes: from
            .positions()
            .into_iter()
            .zip(to.positions())
            .map(stroke)
            .collect(),
        ..from.clone()
    }
}
