//! The shipped decision under enforce, day after day, learning by its own rule.

use ksd_rhythm::Next;
use ksd_rhythm::strikes::TRIES;

use super::calendar::{Calendar, Diary};
use super::record::{LEARNING_DAYS, Record, Terms};
use crate::figures::{Outcome, Rate, Tally};
use crate::roc::Scores;

/// The scores in the outcome are those of first tries.
pub fn live<'a>(calendar: &Calendar<'a>, diary: &Diary<'a>, terms: &Terms) -> Option<Outcome> {
    let mut record = Record::learnt(diary, terms)?.enforced();
    let [
        mut first_try,
        mut first_of_day,
        mut fallback,
        mut impostor_in,
    ] = [Tally::default(); 4];
    let mut scores = Scores::default();
    for day in LEARNING_DAYS..diary.days.len() {
        record.begin_day(day);
        for run in calendar.impostor_runs::<TRIES>(diary, day) {
            let login = record.clone().log_in(&run, false);
            impostor_in.count(login.end == Next::Pass);
            scores.impostor.push(login.first_score());
        }
        for (number, login) in record.owner_day(&diary.days[day]).iter().enumerate() {
            let is_in_at_once = login.end == Next::Pass && login.tries.len() == 1;
            first_try.count(is_in_at_once);
            if number == 0 {
                first_of_day.count(is_in_at_once);
            }
            fallback.count(login.end == Next::Code);
            scores.owner.push(login.first_score());
        }
    }
    let rates = vec![
        first_try.named("first_try"),
        first_of_day.named("first_try_of_day"),
        fallback.named("fallback"),
        impostor_in.named("impostor_in"),
        Rate {
            among: 0.1,
            ..impostor_in.named("impostor_in_most_exposed_tenth")
        },
    ];
    Some(diary.outcome(scores, rates))
}
