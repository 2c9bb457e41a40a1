//! A user's record, and simulated typists to sit at it.

// Each test file uses its own share of these.
#![allow(dead_code)]

use ksd_rhythm::alert::Cause;
use ksd_rhythm::decision::Account;
use ksd_rhythm::evidence::Preset;
use ksd_rhythm::simulated::Typist;
use ksd_rhythm::strikes::SittingId;
use ksd_rhythm::{Attempt, Decision, Keyboard, Profile, Sample, Sitting, Standing, UnixTime};

pub const CHARACTERS: usize = 10;

#[derive(Clone)]
pub struct User {
    pub standing: Standing,
    pub profile: Profile,
    pub now: UnixTime,
    owner: Typist,
    impostor: Typist,
}

impl User {
    pub fn new() -> Self {
        Self {
            standing: Standing::default(),
            profile: Profile::default(),
            now: UnixTime(1000 * UnixTime::DAY),
            owner: Typist::new(1),
            impostor: Typist::new(2),
        }
    }

    /// After four days of ten logins.
    pub fn monitored() -> Self {
        let mut user = Self::new();
        (0..4).for_each(|_| user.ordinary_day());
        user
    }

    pub fn enforced() -> Self {
        let mut user = Self::monitored();
        user.standing.enforced = true;
        user
    }

    pub fn ordinary_day(&mut self) {
        self.now = self.now.plus(UnixTime::DAY);
        for _ in 0..10 {
            self.owner_logs_in();
        }
    }

    pub fn account(&mut self) -> Account<'_> {
        Account {
            standing: &mut self.standing,
            profile: &mut self.profile,
            default_threshold: Preset::default().threshold(),
            now: self.now,
        }
    }

    pub fn sitting(&mut self) -> Sitting {
        self.now = self.now.plus(1);
        Sitting::new(SittingId(self.now.0))
    }

    pub fn by_owner(&mut self) -> Sample {
        sample(&mut self.owner)
    }

    pub fn by_impostor(&mut self) -> Sample {
        sample(&mut self.impostor)
    }

    pub fn owner_tries(&mut self, sitting: &mut Sitting) -> Decision {
        let attempt = Attempt::Typed(self.by_owner());
        sitting.decide(&mut self.account(), attempt)
    }

    pub fn impostor_tries(&mut self, sitting: &mut Sitting) -> Decision {
        let attempt = Attempt::Typed(self.by_impostor());
        sitting.decide(&mut self.account(), attempt)
    }

    /// One try in a sitting of its own.
    pub fn once(&mut self, attempt: Attempt) -> Decision {
        self.sitting().decide(&mut self.account(), attempt)
    }

    pub fn owner_logs_in(&mut self) -> Decision {
        let attempt = Attempt::Typed(self.by_owner());
        self.once(attempt)
    }

    pub fn impostor_logs_in(&mut self) -> Decision {
        let attempt = Attempt::Typed(self.by_impostor());
        self.once(attempt)
    }

    pub fn typings_learnt(&self) -> usize {
        let histories = self.profile.keyboards().iter();
        histories.map(|(_, history)| history.entries().len()).sum()
    }

    pub fn was_alerted(&self, cause: Cause) -> bool {
        self.standing.alerts.all().iter().any(|a| a.cause == cause)
    }
}

fn sample(typist: &mut Typist) -> Sample {
    Sample {
        keyboard: Keyboard::default(),
        typing: typist.typing(CHARACTERS),
    }
}
