//! The steps of one authentication, once the password is known to be right.

mod judge;
mod one_field;
mod redeem;
mod unseal;

use std::panic::{AssertUnwindSafe, catch_unwind};

use ksd_rhythm::strikes::SittingId;
use ksd_rhythm::{Recording, Sitting, Stage};
use serde::{Deserialize, Serialize};

use crate::codes::{Code, Codes};
use crate::log::{Line, Priority};
use crate::seal::SealKey;
use crate::secret::random;
use crate::{Answer, Caller, Case, Fault, Notice, Prompt, Scope, Secret};
pub use one_field::Unfinished;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    NotEnrolled,
    /// No password was given: some other module vouches for this login.
    OtherMeans,
    Exempt,
    Passed,
    Refused,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Question {
    /// The password again. A code will do as well.
    Retype,
    Code,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Step {
    Ask(Question),
    Done(Outcome),
}

/// For the caller to deliver, in order, before it takes the next step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    Log(Line),
    Tell(Notice),
}

pub struct Authentication {
    caller: Caller,
    events: Vec<Event>,
    inquiry: Option<Inquiry>,
}

/// The state that lasts from the first try to the last code.
struct Inquiry {
    case: Box<Case>,
    password: Secret,
    key: Option<SealKey>,
    sitting: Sitting,
    /// The typing of a password that the profile does not know, to be learnt after a code.
    unjudged: Option<Recording>,
    asked: Question,
    /// How many of the record's strikes are this sitting's.
    strikes: usize,
    codes_tried: usize,
    /// Kept to the end, so that closing their devices holds nothing up.
    answers: Vec<Answer>,
    effects: Vec<Effect>,
}

/// One decision, as it is logged.
struct Verdict {
    step: Step,
    reason: &'static str,
    stage: Option<Stage>,
    keyboard: Option<String>,
    score: Option<f32>,
}

/// What a decision brings with it.
enum Effect {
    Tell(Notice),
    Alert(ksd_rhythm::alert::Alert),
    Fault(Fault),
    Change(&'static str),
}

impl Authentication {
    /// `answer` is the password that PAM holds, if it holds one.
    pub fn begin(caller: Caller, scope: Scope, answer: Option<Answer>) -> (Self, Step) {
        let mut this = Self::new(caller);
        let step = match this.first_try(scope, answer, None) {
            Some(verdict) => this.announce(verdict),
            None => Step::Done(Outcome::NotEnrolled),
        };
        (this, step)
    }

    fn new(caller: Caller) -> Self {
        Self {
            caller,
            events: Vec::new(),
            inquiry: None,
        }
    }

    /// `None` if there is nothing to decide, or to log.
    fn first_try(
        &mut self,
        scope: Scope,
        answer: Option<Answer>,
        earlier: Option<Unfinished>,
    ) -> Option<Verdict> {
        Some(match (scope, answer) {
            (Scope::Outside, _) => return None,
            (Scope::Unprivileged(case), _) if !case.store.is_marked_enforced() => return None,
            (_, None) => Verdict::done(Outcome::OtherMeans, "other-means"),
            (Scope::Exempt(reason), _) => Verdict::done(Outcome::Exempt, reason),
            (Scope::Unprivileged(case), _) => {
                let fault = case.fault.map(|fault| Event::Log(Line::fault(&fault)));
                self.events.extend(fault);
                self.send_to_console("unprivileged-caller")
            }
            (Scope::OutOfReach(reason), _) => self.send_to_console(reason),
            (Scope::Inside(case), Some(answer)) => {
                let inquiry = self.inquiry.insert(Inquiry::new(case, answer.text.clone()));
                inquiry.go_on_from(earlier);
                inquiry.take_first(answer)
            }
        })
    }

    fn send_to_console(&mut self, reason: &'static str) -> Verdict {
        self.events.push(Event::Tell(Notice::CannotCheckHere));
        Verdict::done(Outcome::Refused, reason)
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }

    /// Listens, if the question is for a retype.
    pub fn open_prompt(&self) -> Prompt {
        let inquiry = self
            .inquiry
            .as_ref()
            .filter(|i| i.asked == Question::Retype);
        inquiry.map_or_else(Prompt::deaf, |inquiry| Prompt::open(&inquiry.case))
    }

    /// `None` if the question went unanswered.
    pub fn answer(&mut self, answer: Option<Answer>) -> Step {
        let verdict = match (&mut self.inquiry, answer) {
            (Some(inquiry), Some(answer)) => inquiry.take(answer),
            _ => Verdict::done(Outcome::Refused, "no-answer"),
        };
        self.announce(verdict)
    }

    fn announce(&mut self, verdict: Verdict) -> Step {
        let (outcome, priority) = match verdict.step {
            Step::Ask(Question::Retype) => ("retype", Priority::Notice),
            Step::Ask(Question::Code) => ("code", Priority::Notice),
            Step::Done(Outcome::Refused) => ("refuse", Priority::Warning),
            Step::Done(_) => ("pass", Priority::Info),
        };
        let inquiry = self.inquiry.as_mut();
        let case = inquiry.as_ref().map(|inquiry| &inquiry.case);
        let user = case
            .map_or(&self.caller.user, |case| &case.user.name)
            .clone();
        let logs_scores = case.is_some_and(|case| case.config.privacy.log_scores);
        let score = verdict.score.filter(|_| logs_scores);
        let Caller { service, tty, .. } = &self.caller;
        let located = |line: Line| line.with("service", service).with("tty", tty);
        let about = |priority| located(Line::new(priority).with("user", &user));
        self.events.push(Event::Log(
            about(priority)
                .with("keyboard", verdict.keyboard.as_deref().unwrap_or_default())
                .with("stage", verdict.stage.map_or("", Stage::name))
                .with("outcome", outcome)
                .with("reason", verdict.reason)
                .with("score", &score.map_or(String::new(), |s| format!("{s:.1}"))),
        ));
        if let Some(inquiry) = inquiry {
            if let Step::Ask(question) = verdict.step {
                inquiry.asked = question;
            }
            self.events
                .extend(inquiry.effects.drain(..).map(|effect| match effect {
                    Effect::Tell(notice) => Event::Tell(notice),
                    Effect::Alert(alert) => Event::Log(located(Line::alert(&alert, &user))),
                    Effect::Fault(f) => {
                        Event::Log(about(Priority::Error).with("fault", &f.to_string()))
                    }
                    Effect::Change(what) => {
                        Event::Log(about(Priority::Notice).with("change", what))
                    }
                }));
        }
        verdict.step
    }
}

impl Inquiry {
    fn new(mut case: Box<Case>, password: Secret) -> Self {
        let id = random().map_err(|fault| case.fault = Some(fault));
        Self {
            case,
            password,
            key: None,
            sitting: Sitting::new(SittingId(u64::from_le_bytes(id.unwrap_or_default()))),
            unjudged: None,
            asked: Question::Retype,
            strikes: 0,
            codes_tried: 0,
            answers: Vec::new(),
            effects: Vec::new(),
        }
    }

    fn take_first(&mut self, mut answer: Answer) -> Verdict {
        if let Err(fault) = self.guarded(|inquiry| inquiry.check_proof(&mut answer)) {
            let is_failure = !matches!(fault, Fault::Unproven);
            self.effects
                .extend(is_failure.then_some(Effect::Fault(fault)));
            return match self.case.is_enforced() {
                true => self.refuse_here("unproven"),
                false => Verdict::done(Outcome::Passed, "unproven"),
            };
        }
        match answer.code.take() {
            Some(code) => self.try_password_with_code(answer, &code),
            None => self.try_typing(answer),
        }
    }

    fn take(&mut self, answer: Answer) -> Verdict {
        let is_password = answer.text == self.password;
        let code = Code::parse(answer.text.bytes()).filter(|_| !is_password);
        if answer.text.bytes().is_empty() {
            return Verdict::done(Outcome::Refused, "no-answer");
        }
        match (self.asked, code) {
            // Some hosts give the password for every answer. Asking again would never end.
            (Question::Code, _) if is_password => {
                self.effects.push(Effect::Tell(Notice::CodeInSameField));
                Verdict::done(Outcome::Refused, "no-code")
            }
            (Question::Code, code) => self.try_code(code.as_ref()),
            (Question::Retype, Some(code)) => self.try_code_for_retype(&code, answer),
            (Question::Retype, None) => self.try_typing(answer),
        }
    }

    fn try_typing(&mut self, mut answer: Answer) -> Verdict {
        let judged = match self.case.fault.take() {
            Some(fault) => Err(fault),
            None => self.guarded(|inquiry| inquiry.judge(&mut answer)),
        };
        self.answers.push(answer);
        judged.unwrap_or_else(|fault| {
            self.effects.push(Effect::Fault(fault));
            match self.case.is_enforced() {
                true => self.ask_for_code("fault", Notice::CodeForFault),
                false => Verdict::done(Outcome::Passed, "fault"),
            }
        })
    }

    fn ask_for_code(&mut self, reason: &'static str, why: Notice) -> Verdict {
        if self.case.store.is_read_only() {
            return self.refuse_here(reason);
        }
        match self.case.store.require::<Codes>() {
            Ok(_) => {
                self.effects.push(Effect::Tell(why));
                Verdict::enforced(Step::Ask(Question::Code), reason)
            }
            Err(fault) => self.refuse_for(fault),
        }
    }

    fn refuse_here(&mut self, reason: &'static str) -> Verdict {
        self.effects.push(Effect::Tell(Notice::CannotCheckHere));
        Verdict::enforced(Step::Done(Outcome::Refused), reason)
    }

    fn refuse_for(&mut self, fault: Fault) -> Verdict {
        self.effects
            .extend([Effect::Fault(fault), Effect::Tell(Notice::NoCodes)]);
        Verdict::enforced(Step::Done(Outcome::Refused), "fault")
    }

    /// A bug in the scoring is a fault like any other, so that a code still gets the owner in.
    fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, Fault>) -> Result<T, Fault> {
        catch_unwind(AssertUnwindSafe(|| work(self))).unwrap_or(Err(Fault::Panic))
    }
}

impl Verdict {
    fn done(outcome: Outcome, reason: &'static str) -> Self {
        Self {
            step: Step::Done(outcome),
            reason,
            stage: None,
            keyboard: None,
            score: None,
        }
    }

    fn enforced(step: Step, reason: &'static str) -> Self {
        Self {
            step,
            stage: Some(Stage::Enforce),
            ..Self::done(Outcome::Refused, reason)
        }
    }
}
