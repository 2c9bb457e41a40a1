//! The shipped alerts under monitor, where each typing is a login and everybody gets in.

use ksd_rhythm::alert::Cause;

use super::calendar::{Calendar, Diary};
use super::record::{LEARNING_DAYS, Record, Terms};
use crate::dataset::{Dataset, Recording};
use crate::figures::{Outcome, Tally};
use crate::roc::Scores;

const LOGINS_TO_CATCH_IN: usize = 3;

pub fn run(dataset: &Dataset, terms: &Terms) -> Vec<Outcome> {
    let calendar = Calendar::new(dataset);
    let diaries = calendar.accounts.iter();
    diaries.filter_map(|d| live(&calendar, d, terms)).collect()
}

fn live<'a>(calendar: &Calendar<'a>, diary: &Diary<'a>, terms: &Terms) -> Option<Outcome> {
    let mut record = Record::learnt(diary, terms)?;
    let (mut false_alerts, mut caught) = (Tally::default(), Tally::default());
    let mut scores = Scores::default();
    for day in LEARNING_DAYS..diary.days.len() {
        record.begin_day(day);
        for run in calendar.impostor_runs(diary, day) {
            let mut copy = record.clone();
            scores
                .impostor
                .push(copy.clone().log_in(&run, false).first_score());
            caught.count(
                run[..LOGINS_TO_CATCH_IN]
                    .iter()
                    .any(|t| visit(&mut copy, t).1),
            );
        }
        for typing in &diary.days[day] {
            let (score, alerted) = visit(&mut record, typing);
            scores.owner.push(score);
            false_alerts.count(alerted);
        }
    }
    Some(Outcome {
        subject: diary.subject.name.clone(),
        scores,
        rates: vec![
            false_alerts.named("false_alerts"),
            caught.named("caught_in_three"),
        ],
    })
}

fn visit(record: &mut Record, typing: &Recording) -> (f64, bool) {
    let before = record.alerts(Cause::AnotherTypist);
    let score = record.log_in(&[typing], false).first_score();
    (score, record.alerts(Cause::AnotherTypist) > before)
}
