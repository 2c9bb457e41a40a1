//! The shipped decision under enforce, day after day, learning by its own rule.

use ksd_rhythm::Next;

use super::calendar::{Calendar, Diary};
use super::record::{LEARNING_DAYS, Record, Terms};
use crate::dataset::{Dataset, Recording};
use crate::figures::{Outcome, Rate, Tally};
use crate::roc::Scores;

/// The scores in the outcome are those of first tries.
pub fn run(dataset: &Dataset, terms: &Terms) -> Vec<Outcome> {
    let calendar = Calendar::new(dataset);
    let diaries = calendar.accounts.iter();
    diaries.filter_map(|d| live(&calendar, d, terms)).collect()
}

#[derive(Default)]
pub struct Counts {
    pub first_try: Tally,
    first_try_of_day: Tally,
    pub fallback: Tally,
    impostor_in: Tally,
    scores: Scores,
}

impl Counts {
    /// Uses up a day's typings as the owner's logins.
    pub fn owner_day(&mut self, record: &mut Record, day: &[&Recording]) {
        let mut left = day;
        while !left.is_empty() {
            let mut after = record.clone();
            let login = after.log_in(left, true);
            if login.end == Next::Retype {
                // The recording ended, not the owner's patience: this login never happened.
                break;
            }
            *record = after;
            let at_once = login.end == Next::Pass && login.tries.len() == 1;
            self.first_try.count(at_once);
            if left.len() == day.len() {
                self.first_try_of_day.count(at_once);
            }
            self.fallback.count(login.end == Next::Code);
            self.scores.owner.push(login.first_score());
            left = &left[login.tries.len()..];
        }
    }
}

fn live<'a>(calendar: &Calendar<'a>, diary: &Diary<'a>, terms: &Terms) -> Option<Outcome> {
    let mut record = Record::learnt(diary, terms)?;
    record.standing.enforced = true;
    let mut counts = Counts::default();
    for day in LEARNING_DAYS..diary.days.len() {
        record.begin_day(day);
        for run in calendar.impostor_runs(diary, day) {
            let login = record.clone().log_in(&run, false);
            counts.impostor_in.count(login.end == Next::Pass);
            counts.scores.impostor.push(login.first_score());
        }
        counts.owner_day(&mut record, &diary.days[day]);
    }
    let most_exposed = Rate {
        among: 0.1,
        ..counts.impostor_in.named("impostor_in_most_exposed_tenth")
    };
    Some(Outcome {
        subject: diary.subject.name.clone(),
        scores: counts.scores,
        rates: vec![
            counts.first_try.named("first_try"),
            counts.first_try_of_day.named("first_try_of_day"),
            counts.fallback.named("fallback"),
            counts.impostor_in.named("impostor_in"),
            most_exposed,
        ],
    })
}
