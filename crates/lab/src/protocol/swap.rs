//! The shipped alerts under monitor, where each typing is a login and everybody gets in.

use ksd_rhythm::alert::Cause;
use ksd_rhythm::drift::is_drifting;
use ksd_rhythm::habit::Update;
use ksd_rhythm::strikes::TRIES;

use super::calendar::{Calendar, Diary};
use super::record::{LEARNING_DAYS, Record, Terms};
use crate::dataset::Recording;
use crate::figures::{Outcome, Tally};
use crate::roc::Scores;

const LOGINS_TO_CATCH_IN: usize = 3;

/// The paper's own warnings, each taken alone, and the names of their rates for owners and
/// impostors. An update is beyond the norm at three deviations.
type Signal = (fn(Update) -> bool, [&'static str; 2]);
const SIGNALS: [Signal; 3] = [
    (
        |u| u.moments > 3.0,
        ["moments_warn_owner", "moments_warn_impostor"],
    ),
    (
        |u| u.weights > 3.0,
        ["weights_warn_owner", "weights_warn_impostor"],
    ),
    (
        |u| u.errors_in_a_row >= 5,
        ["five_errors_owner", "five_errors_impostor"],
    ),
];

pub fn live<'a>(calendar: &Calendar<'a>, diary: &Diary<'a>, terms: &Terms) -> Option<Outcome> {
    let mut record = Record::learnt(diary, terms)?.matured();
    let mut counts = Counts::default();
    for day in LEARNING_DAYS..diary.days.len() {
        record.begin_day(day);
        for run in calendar.impostor_runs::<TRIES>(diary, day) {
            counts.impostor(record.clone(), &run[..LOGINS_TO_CATCH_IN]);
        }
        for typing in &diary.days[day] {
            counts.owner(&mut record, typing);
        }
        counts
            .drift
            .count(is_drifting(&record.standing, record.now));
    }
    let mut rates = vec![
        counts.false_alerts.named("false_alerts"),
        counts.caught.named("caught_in_three"),
        counts.beyond_norm.named("false_update_alerts"),
        counts.drift.named("false_drift_alerts"),
    ];
    for ((_, names), tallies) in SIGNALS.iter().zip(counts.signals) {
        rates.extend(
            tallies
                .iter()
                .zip(names)
                .map(|(tally, name)| tally.named(name)),
        );
    }
    Some(diary.outcome(counts.scores, rates))
}

#[derive(Default)]
struct Counts {
    false_alerts: Tally,
    caught: Tally,
    beyond_norm: Tally,
    drift: Tally,
    signals: [[Tally; 2]; SIGNALS.len()],
    /// Of an impostor, only the first login's.
    scores: Scores,
}

impl Counts {
    fn owner(&mut self, record: &mut Record, typing: &Recording) {
        self.count_signals(record, typing, 0);
        let login = record.log_in(&[typing], false);
        self.scores.owner.push(login.first_score());
        self.false_alerts
            .count(login.alerts.contains(&Cause::AnotherTypist));
        self.beyond_norm
            .count(login.alerts.contains(&Cause::UpdateBeyondNorm));
    }

    fn impostor(&mut self, mut record: Record, typings: &[&Recording]) {
        self.count_signals(&record, typings[0], 1);
        let logins: Vec<_> = typings.iter().map(|t| record.log_in(&[t], false)).collect();
        self.scores.impostor.push(logins[0].first_score());
        let mut alerts = logins.iter().flat_map(|login| &login.alerts);
        self.caught
            .count(alerts.any(|cause| *cause == Cause::AnotherTypist));
    }

    fn count_signals(&mut self, record: &Record, typing: &Recording, typist: usize) {
        if let Some(sample) = record.sample(typing) {
            let update = record.profile.update_for(&sample);
            for ((warns, _), tallies) in SIGNALS.iter().zip(&mut self.signals) {
                tallies[typist].count(warns(update));
            }
        }
    }
}
