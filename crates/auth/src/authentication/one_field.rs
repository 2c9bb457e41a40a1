//! Hosts that have one field, and give what was typed in it for every answer.

use ksd_rhythm::Sitting;

use super::{Authentication, Effect, Inquiry, Outcome, Step, Verdict};
use crate::codes::Code;
use crate::{Answer, Caller, Notice, Scope, Secret};

/// A sitting whose retype could not be asked for. The host's next attempt is that retype.
#[derive(Clone)]
pub struct Unfinished {
    password: Secret,
    sitting: Sitting,
    strikes: usize,
}

impl Authentication {
    /// As [`Self::begin`], but it refuses where it would ask.
    pub fn in_one_field(
        caller: Caller,
        scope: Scope,
        answer: Answer,
        earlier: Option<Unfinished>,
    ) -> (Self, Outcome, Option<Unfinished>) {
        let mut this = Self::new(caller);
        let Some(mut verdict) = this.first_try(scope, Some(answer), earlier) else {
            return (this, Outcome::NotEnrolled, None);
        };
        let outcome = match verdict.step {
            Step::Done(outcome) => outcome,
            Step::Ask(_) => Outcome::Refused,
        };
        let asking = this.inquiry.as_mut();
        let asking = asking.filter(|_| matches!(verdict.step, Step::Ask(_)));
        let unfinished = asking.map(Inquiry::break_off);
        verdict.step = Step::Done(outcome);
        this.announce(verdict);
        (this, outcome, unfinished)
    }
}

impl Inquiry {
    pub(super) fn go_on_from(&mut self, earlier: Option<Unfinished>) {
        if let Some(earlier) = earlier.filter(|earlier| earlier.password == self.password) {
            (self.sitting, self.strikes) = (earlier.sitting, earlier.strikes);
        }
    }

    /// The code is spent only if one would have been asked for. A wrong one ends the attempt, as
    /// such a host would only give it again.
    pub(super) fn try_password_with_code(&mut self, mut answer: Answer, code: &Secret) -> Verdict {
        answer.recall = None;
        drop(answer.take_recording());
        let mut verdict = self.try_typing(answer);
        if let Step::Ask(_) = verdict.step {
            self.effects.retain(|e| !matches!(e, Effect::Tell(_)));
            verdict = self.try_code(Code::parse(code.bytes()).as_ref());
        }
        if let Step::Ask(_) = verdict.step {
            verdict.step = Step::Done(Outcome::Refused);
        }
        verdict
    }

    fn break_off(&mut self) -> Unfinished {
        self.effects.push(Effect::Tell(Notice::CodeInSameField));
        Unfinished {
            password: self.password.clone(),
            sitting: self.sitting.clone(),
            strikes: self.strikes,
        }
    }
}
