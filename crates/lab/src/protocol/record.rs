//! One user's record as the module keeps it, with a clock that the protocol moves.

use ksd_rhythm::alert::Cause;
use ksd_rhythm::decision::Account;
use ksd_rhythm::strikes::SittingId;
use ksd_rhythm::{Attempt, Decision, Next, Profile, Sitting, Standing, UnixTime};

use super::calendar::Diary;
use crate::dataset::{Recording, usual_length};
use crate::detector::{LOWEST_SCORE, shipped};

/// This many sessions are learnt before anything is measured.
pub const LEARNING_DAYS: usize = 3;

const SECONDS_BETWEEN_LOGINS: u64 = 600;

/// What the decision runs with.
#[derive(Clone)]
pub struct Terms {
    /// The profile that every subject starts from.
    pub blank: Profile,
    pub threshold: f32,
}

#[derive(Clone)]
pub struct Record {
    pub standing: Standing,
    pub profile: Profile,
    pub now: UnixTime,
    threshold: f32,
    length: usize,
}

/// How one login went.
pub struct Login {
    /// `Retype` if the typings ran out.
    pub end: Next,
    pub tries: Vec<Decision>,
}

impl Record {
    /// The record after the first days. `None` if the diary has no day beyond them.
    pub fn learnt(diary: &Diary, terms: &Terms) -> Option<Self> {
        diary.days.get(LEARNING_DAYS)?;
        let first_days = &diary.days[..LEARNING_DAYS];
        let mut record = Self {
            standing: Standing::default(),
            profile: terms.blank.clone(),
            now: UnixTime::default(),
            threshold: terms.threshold,
            length: usual_length(first_days.concat())?,
        };
        for (day, typings) in first_days.iter().enumerate() {
            record.begin_day(day);
            for typing in typings {
                if let Some(sample) = shipped::sample(typing, record.length) {
                    record.next_login().enrol(sample);
                }
            }
        }
        Some(record)
    }

    pub fn begin_day(&mut self, day: usize) {
        self.now = UnixTime(day as u64 * UnixTime::DAY);
    }

    /// Types until the module lets the typist in or asks for a code, which only the owner has.
    pub fn log_in(&mut self, typings: &[&Recording], has_code: bool) -> Login {
        let length = self.length;
        let mut account = self.next_login();
        let mut sitting = Sitting::new(SittingId(account.now.0));
        let (mut end, mut tries) = (Next::Retype, Vec::new());
        for typing in typings {
            let attempt = shipped::sample(typing, length).map_or(Attempt::Mistyped, Attempt::Typed);
            let decision = sitting.decide(&mut account, attempt);
            tries.push(decision);
            end = decision.next;
            if end != Next::Retype {
                break;
            }
        }
        if end == Next::Code && has_code {
            sitting.vouch(&mut account);
        }
        Login { end, tries }
    }

    /// Types once, and says whether that raised an alert with this cause.
    pub fn alerts(&self, cause: Cause) -> u32 {
        let all = self.standing.alerts.all().iter();
        all.filter(|a| a.cause == cause).map(|a| a.count).sum()
    }

    fn next_login(&mut self) -> Account<'_> {
        self.now = self.now.plus(SECONDS_BETWEEN_LOGINS);
        Account {
            standing: &mut self.standing,
            profile: &mut self.profile,
            default_threshold: self.threshold,
            now: self.now,
        }
    }
}

impl Login {
    pub fn first_score(&self) -> f64 {
        let score = self.tries.first().and_then(|first| first.score);
        score.map_or(LOWEST_SCORE, f64::from)
    }
}
