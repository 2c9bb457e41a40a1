//! One code against the record, and what a right one sets straight.

use ksd_rhythm::{Attempt, Stage};

use super::{Effect, Inquiry, Outcome, Step, Verdict};
use crate::codes::{Code, Codes, Redeemed};
use crate::{Answer, Fault, Notice, now};

const CODES_PER_SITTING: usize = 3;

impl Inquiry {
    /// `None` for an answer that does not even have a code's shape.
    pub(super) fn try_code(&mut self, code: Option<&Code>) -> Verdict {
        match code.map_or(Ok(Redeemed::Wrong), |code| self.redeem(code)) {
            Ok(redeemed) => self.act_on(redeemed),
            Err(fault) => self.refuse_for(fault),
        }
    }

    /// A slip in a password can have the shape of a recovery code. It stays a slip.
    pub(super) fn try_code_for_retype(&mut self, code: &Code, answer: Answer) -> Verdict {
        match (code, self.redeem(code)) {
            (Code::Recovery(_), Ok(Redeemed::Wrong)) | (_, Err(_)) => self.try_typing(answer),
            (_, Ok(redeemed)) => self.act_on(redeemed),
        }
    }

    fn redeem(&mut self, code: &Code) -> Result<Redeemed, Fault> {
        let locked = self.case.store.lock()?;
        let mut codes: Codes = locked.require()?;
        let redeemed = codes.redeem(code, now());
        let disk_fault = locked.save_somewhere(&codes)?;
        self.effects.extend(disk_fault.map(Effect::Fault));
        Ok(redeemed)
    }

    fn act_on(&mut self, redeemed: Redeemed) -> Verdict {
        let (reason, notice) = match redeemed {
            Redeemed::Phone => return self.admit("phone-code"),
            Redeemed::Recovery { left } => {
                self.effects
                    .push(Effect::Tell(Notice::RecoveryCodesLeft(left)));
                return self.admit("recovery-code");
            }
            Redeemed::Wrong => ("wrong-code", Notice::WrongCode),
            Redeemed::Spent => ("spent-code", Notice::SpentCode),
            Redeemed::Delayed(seconds) => ("codes-delayed", Notice::CodesDelayed { seconds }),
        };
        self.effects.push(Effect::Tell(notice));
        self.codes_tried += 1;
        let step = match self.codes_tried < CODES_PER_SITTING {
            true => Step::Ask(self.asked),
            false => Step::Done(Outcome::Refused),
        };
        Verdict::enforced(step, reason)
    }

    /// The code is spent, so the owner gets in whatever becomes of the record.
    fn admit(&mut self, reason: &'static str) -> Verdict {
        let settled = self.guarded(Self::settle);
        self.effects.extend(settled.err().map(Effect::Fault));
        Verdict::enforced(Step::Done(Outcome::Passed), reason)
    }

    fn settle(&mut self) -> Result<(), Fault> {
        let store = self.case.store.clone();
        let locked = self.lock_with_key(&store)?;
        let (now, threshold) = (now(), self.case.config.preset.threshold());
        let mut opened = match self.open(&locked)? {
            Ok(mut opened) => {
                let others = opened
                    .record
                    .standing
                    .strikes
                    .count()
                    .saturating_sub(self.strikes);
                self.effects
                    .extend((others > 0).then_some(Effect::Tell(Notice::OthersStrikes(others))));
                self.sitting.vouch(&mut opened.account(threshold, now));
                let saved = opened.save_profile(&locked, self.key()?);
                self.effects.extend(saved.err().map(Effect::Fault));
                opened
            }
            Err(unopened) => {
                let mut opened = unopened.start_anew();
                if let Attempt::Typed(sample) = self.attempt_in(self.unjudged.as_ref(), &mut opened)
                {
                    opened.account(threshold, now).enrol(sample);
                }
                // Enforcement is not let go for a profile that cannot be kept.
                opened.save_profile(&locked, self.key()?)?;
                self.effects.extend([
                    Effect::Change("relearning"),
                    Effect::Tell(Notice::Relearning),
                ]);
                opened
            }
        };
        self.welcome(&locked, &mut opened.record, Stage::Enforce, now);
        self.save_record(&locked, &mut opened.record)
    }
}
