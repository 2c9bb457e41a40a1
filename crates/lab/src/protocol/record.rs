//! One user's record as the module keeps it, with a clock that the protocol moves.

use ksd_rhythm::alert::Cause;
use ksd_rhythm::decision::Account;
use ksd_rhythm::maturity::OUT_OF;
use ksd_rhythm::strikes::SittingId;
use ksd_rhythm::time::Day;
use ksd_rhythm::{Attempt, Decision, Next, Profile, Sample, Sitting, Standing, UnixTime};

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

/// One authentication, and how it has gone so far.
pub struct Login {
    sitting: Sitting,
    /// `Retype` while it is not over.
    pub end: Next,
    pub tries: Vec<Decision>,
    /// Every one that arose, even if the hourly limit would have held it back.
    pub alerts: Vec<Cause>,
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
                if let Some(sample) = record.sample(typing) {
                    record.account().enrol(sample);
                }
            }
        }
        Some(record)
    }

    pub fn enforced(mut self) -> Self {
        self.standing.enforced = true;
        self
    }

    /// Under monitor, as the protocol demands, whether or not the first days were enough.
    pub fn matured(mut self) -> Self {
        for day in 0..OUT_OF {
            self.profile.maturity.record(Day(day), true);
        }
        self.standing.follow(&self.profile.maturity);
        self
    }

    pub fn begin_day(&mut self, day: usize) {
        self.now = UnixTime(day as u64 * UnixTime::DAY);
    }

    pub fn sample(&self, typing: &Recording) -> Option<Sample> {
        shipped::sample(typing, self.length)
    }

    /// Uses up a day's typings as the owner's logins and their retypes.
    pub fn owner_day(&mut self, mut typings: &[&Recording]) -> Vec<Login> {
        let mut logins = Vec::new();
        loop {
            let mut after = self.clone();
            let login = after.log_in(typings, true);
            if login.end == Next::Retype {
                // The recording ended, not the owner's patience: this login never happened.
                return logins;
            }
            *self = after;
            typings = &typings[login.tries.len()..];
            logins.push(login);
        }
    }

    /// Types until the module lets the typist in or asks for a code, which only the owner has.
    pub fn log_in(&mut self, typings: &[&Recording], has_code: bool) -> Login {
        let mut login = self.sit_down();
        for typing in typings {
            if self.type_in(&mut login, typing) != Next::Retype {
                break;
            }
        }
        if login.end == Next::Code && has_code {
            login.sitting.vouch(&mut self.account());
            self.hand_alerts_to(&mut login);
        }
        login
    }

    pub fn sit_down(&mut self) -> Login {
        self.now = self.now.plus(SECONDS_BETWEEN_LOGINS);
        Login {
            sitting: Sitting::new(SittingId(self.now.0)),
            end: Next::Retype,
            tries: Vec::new(),
            alerts: Vec::new(),
        }
    }

    /// A typing of another length than the password counts as a typo.
    pub fn type_in(&mut self, login: &mut Login, typing: &Recording) -> Next {
        let attempt = self
            .sample(typing)
            .map_or(Attempt::Mistyped, Attempt::Typed);
        let decision = login.sitting.decide(&mut self.account(), attempt);
        login.tries.push(decision);
        login.end = decision.next;
        self.hand_alerts_to(login);
        decision.next
    }

    fn hand_alerts_to(&mut self, login: &mut Login) {
        let alerts = std::mem::take(&mut self.standing.alerts);
        login
            .alerts
            .extend(alerts.all().iter().map(|alert| alert.cause));
    }

    fn account(&mut self) -> Account<'_> {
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
