//! The decision table: what one try leads to, and what is learnt from it.

use crate::alert::Cause;
use crate::evidence;
use crate::profile::{Profile, Sample};
use crate::standing::{Scored, Stage, Standing};
use crate::strikes::SittingId;
use crate::time::UnixTime;
use crate::verifier::EVEN_ODDS;

/// One answer to a prompt, after the right password has been given at least once.
#[derive(Clone, Debug)]
pub enum Attempt {
    Typed(Sample),
    /// The right password, without key events to account for it.
    Unseen,
    /// A retype that was not the password.
    Mistyped,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finding {
    Match,
    Mismatch,
    /// There was nothing yet to compare with.
    FirstTyping,
    Replay,
    Unseen,
    Mistyped,
    /// No tries were left, so nothing was scored.
    Exhausted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    Pass,
    Retype,
    Code,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decision {
    pub next: Next,
    pub finding: Finding,
    pub score: Option<f32>,
}

/// The record that a sitting reads and changes, and the terms of the moment.
pub struct Account<'a> {
    pub standing: &'a mut Standing,
    pub profile: &'a mut Profile,
    /// Applies unless the user has a threshold of their own.
    pub default_threshold: f32,
    pub now: UnixTime,
}

/// One authentication: a first try and its retypes.
#[derive(Clone, Debug)]
pub struct Sitting {
    id: SittingId,
    /// Typings that missed. They are learnt if their typist then proves to be the owner.
    missed: Vec<(Sample, Scored)>,
    was_unseen: bool,
}

impl Sitting {
    pub fn new(id: SittingId) -> Self {
        Self {
            id,
            missed: Vec::new(),
            was_unseen: false,
        }
    }

    /// Judges one try where the record lives in memory alone.
    pub fn decide(&mut self, account: &mut Account, attempt: Attempt) -> Decision {
        let kept = |_: &Standing| Ok::<(), std::convert::Infallible>(());
        let Ok(decision) = self.decide_durably(account, attempt, kept);
        decision
    }

    /// Judges one try. Under enforce `store_strike` runs before anything is scored, so that a
    /// caller who kills the process on a bad sign has still spent the try.
    pub fn decide_durably<E>(
        &mut self,
        account: &mut Account,
        attempt: Attempt,
        store_strike: impl FnOnce(&Standing) -> Result<(), E>,
    ) -> Result<Decision, E> {
        let stage = account.standing.stage(account.now);
        if stage != Stage::Enforce {
            return Ok(observe(account, stage, attempt));
        }
        if account.standing.strikes.are_exhausted() {
            // The try that used up the last strike may have been killed before it could say so.
            account.raise(Cause::StrikesExhausted);
            return Ok(unscored(Next::Code, Finding::Exhausted));
        }
        if let Attempt::Unseen = attempt {
            let again = std::mem::replace(&mut self.was_unseen, true);
            let next = if again { Next::Code } else { Next::Retype };
            return Ok(unscored(next, Finding::Unseen));
        }
        let earlier = account.standing.strikes.evidence();
        account
            .standing
            .strikes
            .add(self.id, matches!(attempt, Attempt::Typed(_)));
        store_strike(account.standing)?;
        let mut decision = match attempt {
            Attempt::Typed(sample) => self.enforce(account, sample, &earlier),
            _ => unscored(Next::Retype, Finding::Mistyped),
        };
        if decision.next == Next::Retype && account.standing.strikes.are_exhausted() {
            account.raise(Cause::StrikesExhausted);
            decision.next = Next::Code;
        }
        Ok(decision)
    }

    /// The typist gave a right code: all strikes go, and what they typed was the owner's.
    pub fn vouch(&mut self, account: &mut Account) {
        account.standing.strikes.clear();
        self.learn_missed(account);
    }

    fn enforce(&mut self, account: &mut Account, sample: Sample, earlier: &[f32]) -> Decision {
        if account.profile.is_replay(&sample.typing) {
            account.raise(Cause::Replay);
            return unscored(Next::Retype, Finding::Replay);
        }
        let Some(score) = account.profile.score(&sample) else {
            let scored = account.scored(f32::NAN, false);
            self.missed.push((sample, scored));
            return unscored(Next::Code, Finding::FirstTyping);
        };
        let passed = evidence::passes(earlier, score, account.threshold());
        let scored = account.note_score(&sample, score, passed);
        if passed {
            account.standing.strikes.forgive(self.id, account.now);
            self.learn_missed(account);
            account.learn(sample, scored);
        } else {
            account.standing.strikes.score_latest(score);
            self.missed.push((sample, scored));
        }
        judged(if passed { Next::Pass } else { Next::Retype }, scored)
    }

    fn learn_missed(&mut self, account: &mut Account) {
        for (sample, scored) in self.missed.drain(..) {
            account.learn(sample, scored);
        }
    }
}

/// Outside enforce everything passes. What is left to decide is what to learn.
fn observe(account: &mut Account, stage: Stage, attempt: Attempt) -> Decision {
    let sample = match attempt {
        Attempt::Typed(sample) => sample,
        Attempt::Unseen => return unscored(Next::Pass, Finding::Unseen),
        Attempt::Mistyped => return unscored(Next::Pass, Finding::Mistyped),
    };
    if account.profile.is_replay(&sample.typing) {
        account.raise(Cause::Replay);
        return unscored(Next::Pass, Finding::Replay);
    }
    let Some(score) = account.profile.score(&sample) else {
        if stage != Stage::Paused {
            account.learn(sample, account.scored(f32::NAN, false));
        }
        return unscored(Next::Pass, Finding::FirstTyping);
    };
    let passed = evidence::passes(&[], score, account.threshold());
    if stage == Stage::Paused {
        return judged(Next::Pass, account.scored(score, passed));
    }
    let scored = account.note_score(&sample, score, passed);
    // No retype can clear up a near miss here. Unless those that are likelier the owner's than not
    // are learnt, the profile falls behind its owner and takes them for another typist.
    if passed || score >= EVEN_ODDS || !account.profile.maturity.is_reached() {
        account.learn(sample, scored);
    } else {
        account.profile.add_candidate(sample, account.now.day());
    }
    judged(Next::Pass, scored)
}

impl Account<'_> {
    pub fn threshold(&self) -> f32 {
        self.standing.threshold.unwrap_or(self.default_threshold)
    }

    /// Learns a typing that an administrator watched the owner give, whatever the stage.
    pub fn enrol(&mut self, sample: Sample) {
        let score = self.profile.score(&sample);
        let passed = score.is_some_and(|score| evidence::passes(&[], score, self.threshold()));
        let scored = self.scored(score.unwrap_or(f32::NAN), passed);
        if score.is_some() {
            self.standing.add_score(scored);
        }
        self.learn(sample, scored);
    }

    fn scored(&self, score: f32, passed: bool) -> Scored {
        Scored {
            at: self.now,
            score,
            passed,
            is_unclaimed: !passed && self.standing.stage(self.now) == Stage::Enforce,
        }
    }

    fn note_score(&mut self, sample: &Sample, score: f32, passed: bool) -> Scored {
        let scored = self.scored(score, passed);
        self.standing.add_score(scored);
        if self.profile.maturity.is_reached() {
            let update = self.profile.update_for(sample);
            if self.standing.watch.suspects(score, update, self.now.day()) {
                self.raise(Cause::AnotherTypist);
            }
        }
        scored
    }

    fn learn(&mut self, sample: Sample, scored: Scored) {
        if let Some(kept) = self.standing.scores.iter_mut().rfind(|s| **s == scored) {
            kept.is_unclaimed = false;
        }
        let was_mature = self.profile.maturity.is_reached();
        let as_before = self
            .profile
            .score_as_before(&sample)
            .unwrap_or(scored.score);
        let update = self.profile.learn(sample, self.now.day(), scored.passed);
        if was_mature && self.standing.watch.is_strained(as_before, update) {
            self.raise(Cause::UpdateBeyondNorm);
        }
        self.standing.follow(&self.profile.maturity);
    }

    fn raise(&mut self, cause: Cause) {
        self.standing.alerts.raise(cause, self.now);
    }
}

fn unscored(next: Next, finding: Finding) -> Decision {
    let score = None;
    Decision {
        next,
        finding,
        score,
    }
}

fn judged(next: Next, scored: Scored) -> Decision {
    let finding = if scored.passed {
        Finding::Match
    } else {
        Finding::Mismatch
    };
    Decision {
        next,
        finding,
        score: Some(scored.score),
    }
}
