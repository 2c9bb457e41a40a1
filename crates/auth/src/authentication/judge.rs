//! One typing against the record: open, decide, learn, save.

use ksd_rhythm::alert::Cause;
use ksd_rhythm::{Attempt, Decision, Finding, Next, Recording, Stage, UnixTime};

use super::{Effect, Inquiry, Outcome, Question, Step, Verdict};
use crate::codes::Codes;
use crate::log::keyboard_label;
use crate::record::Record;
use crate::store::{Locked, Store};
use crate::{Answer, Fault, Notice, Opened, Unopened, now};

impl Inquiry {
    pub(super) fn judge(&mut self, answer: &mut Answer) -> Result<Verdict, Fault> {
        let recording = answer.take_recording();
        self.take_key_from(answer);
        let store = self.case.store.clone();
        let locked = self.lock_with_key(&store)?;
        let now = now();
        if !locked.path_of::<Record>().exists() && !locked.is_marked_enforced() {
            locked.save(&Record::new(&self.case.user.name, now))?;
            self.effects.push(Effect::Change("enrolled"));
        }
        let (mut opened, is_new) = match self.open(&locked)? {
            Ok(opened) => (opened, false),
            Err(unopened) if unopened.record.standing.stage(now) == Stage::Paused => {
                return Ok(verdict(
                    Stage::Paused,
                    Step::Done(Outcome::Passed),
                    "no-profile",
                ));
            }
            Err(unopened) if takes_a_code(&unopened) => {
                self.unjudged = recording;
                return self.hold_for_code(&locked, unopened, now);
            }
            Err(unopened) => (self.start_anew(unopened, now), true),
        };
        let threshold = self.case.config.preset.threshold();
        let is_adopted = !self.case.needs_proof && opened.adopt_if_chosen(threshold);
        self.effects
            .extend(is_adopted.then_some(Effect::Change("candidate-adopted")));

        let attempt = match answer.text == self.password {
            true => self.attempt_in(recording.as_ref(), &mut opened),
            false => Attempt::Mistyped,
        };
        let keyboard = match &attempt {
            Attempt::Typed(sample) => Some(keyboard_label(&sample.keyboard)),
            _ => None,
        };
        let stage = opened.record.standing.stage(now);
        let mut staked = opened.record.clone();
        let decision = self.sitting.decide_durably(
            &mut opened.account(threshold, now),
            attempt,
            |standing| {
                self.strikes += 1;
                staked.standing.clone_from(standing);
                locked
                    .save_until_reboot(&staked)
                    .or_else(|_| locked.save(&staked))
            },
        )?;

        if is_new || is_adopted || recording.is_some() {
            let saved = opened.save_profile(&locked, self.key()?);
            self.effects.extend(saved.err().map(Effect::Fault));
        }
        let mut record = opened.record;
        if decision.next == Next::Pass {
            self.welcome(&locked, &mut record, stage, now);
        }
        match self.save_record(&locked, &mut record) {
            Err(fault) if decision.next != Next::Pass => return Err(fault),
            saved => self.effects.extend(saved.err().map(Effect::Fault)),
        }
        let has_keyboard = recording.is_some_and(|r| !r.keyboards.is_empty());
        Ok(Verdict {
            keyboard,
            score: decision.score,
            ..self.follow(decision, stage, has_keyboard)
        })
    }

    pub(super) fn attempt_in(&self, recording: Option<&Recording>, opened: &mut Opened) -> Attempt {
        let spellings = &mut opened.profile.spellings;
        let password = self.password.bytes();
        let sample = recording.and_then(|recording| match self.case.needs_proof {
            // Else a process could tell when any line of the password's length was typed twice.
            true => recording.sample_on_known_keys(password, spellings),
            false => recording.sample(password, spellings),
        });
        sample.map_or(Attempt::Unseen, Attempt::Typed)
    }

    /// Sends the urgent alerts even if the record cannot be saved.
    pub(super) fn save_record(
        &mut self,
        locked: &Locked,
        record: &mut Record,
    ) -> Result<(), Fault> {
        record.standing.end_lapsed_pause(now());
        let urgent = record.standing.alerts.take_unsent(Cause::is_urgent);
        self.effects.extend(urgent.into_iter().map(Effect::Alert));
        let is_renamed = record.name != self.case.user.name;
        record.name.clone_from(&self.case.user.name);
        let marker_is_stale = is_renamed || record.standing.enforced != locked.is_marked_enforced();
        if marker_is_stale && locked.save_with_marker(record).is_ok() {
            return Ok(());
        }
        let disk_fault = locked.save_somewhere(record)?;
        self.effects.extend(disk_fault.map(Effect::Fault));
        Ok(())
    }

    /// What goes with any pass: the owner's news, and the fleet's step to enforce.
    pub(super) fn welcome(
        &mut self,
        store: &Store,
        record: &mut Record,
        stage: Stage,
        now: UnixTime,
    ) {
        record.last_used = now;
        if std::mem::take(&mut record.is_untold) {
            self.effects.push(Effect::Tell(Notice::Enrolled));
        }
        if let (Stage::Enforce, count @ 1..) = (stage, record.standing.strikes.count()) {
            self.effects
                .push(Effect::Tell(Notice::OthersStrikes(count)));
        }
        record.standing.enforced |= self.fleet_enforces(store, record);
        if stage != Stage::Enforce && record.standing.stage(now) == Stage::Enforce {
            self.effects.extend([
                Effect::Change("enforced"),
                Effect::Tell(Notice::NowEnforced),
            ]);
        }
    }

    fn fleet_enforces(&self, store: &Store, record: &Record) -> bool {
        !record.standing.enforced
            && !record.is_held_in_monitor
            && record.standing.maturity.is_reached()
            && !self.password.is_short()
            && self.case.user.uid != 0
            && self
                .case
                .user
                .is_in_any(&self.case.config.fleet.enforce_groups)
            && store.require::<Codes>().is_ok()
    }

    fn hold_for_code(
        &mut self,
        locked: &Locked,
        unopened: Unopened,
        now: UnixTime,
    ) -> Result<Verdict, Fault> {
        if !unopened.has_other_password() {
            return Ok(self.ask_for_code("no-profile", Notice::CodeForNoProfile));
        }
        let mut record = unopened.record;
        record.standing.alerts.raise(Cause::PasswordChanged, now);
        self.save_record(locked, &mut record)?;
        Ok(self.ask_for_code("password-changed", Notice::CodeForNewPassword))
    }

    fn start_anew(&mut self, mut unopened: Unopened, now: UnixTime) -> Opened {
        if unopened.has_other_password() {
            self.effects.push(Effect::Change("password-changed"));
            let standing = &mut unopened.record.standing;
            if standing.stage(now) != Stage::Learning {
                standing.alerts.raise(Cause::PasswordChanged, now);
            }
        }
        unopened.start_anew()
    }

    fn follow(&mut self, decision: Decision, stage: Stage, has_keyboard: bool) -> Verdict {
        let (reason, before_retype, before_code) = match decision.finding {
            Finding::Match => ("match", Notice::NotRecognised, Notice::CodeForStrikes),
            Finding::Mismatch => ("mismatch", Notice::NotRecognised, Notice::CodeForStrikes),
            Finding::Replay => ("replay", Notice::NotRecognised, Notice::CodeForStrikes),
            Finding::Exhausted => (
                "no-tries-left",
                Notice::NotRecognised,
                Notice::CodeForStrikes,
            ),
            Finding::Mistyped => ("mistyped", Notice::Mistyped, Notice::CodeForStrikes),
            Finding::Unseen => ("not-seen", Notice::NotSeen, Notice::CodeForNotSeen),
            Finding::FirstTyping => ("first-typing", Notice::NotSeen, Notice::CodeForNoProfile),
        };
        match decision.next {
            Next::Pass => verdict(stage, Step::Done(Outcome::Passed), reason),
            Next::Retype if has_keyboard => {
                self.effects.push(Effect::Tell(before_retype));
                verdict(stage, Step::Ask(Question::Retype), reason)
            }
            Next::Retype | Next::Code => self.ask_for_code(reason, before_code),
        }
    }
}

/// A changed password is no way round enforcement, not even a second change while relearning.
fn takes_a_code(unopened: &Unopened) -> bool {
    let standing = &unopened.record.standing;
    standing.enforced && (unopened.has_other_password() || !standing.relearning)
}

fn verdict(stage: Stage, step: Step, reason: &'static str) -> Verdict {
    Verdict {
        stage: Some(stage),
        ..Verdict::enforced(step, reason)
    }
}
