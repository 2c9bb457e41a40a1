//! An [`Authentication`] that runs in this process or in the helper, and what holds if that fails.

use crate::helper::{Client, Request};
use crate::log::Line;
use crate::{Answer, Authentication, Caller, Captured, Event, Fault, Prompt, Scope, Secret, Step};

const NO_HELPER: &str = "no-helper";

pub struct Verification {
    events: Vec<Event>,
    runs: Runs,
}

enum Runs {
    Here(Box<Authentication>),
    InHelper(Client, Caller),
}

impl Verification {
    /// `password` is the one that PAM holds, if it holds one.
    pub fn begin(
        caller: Caller,
        scope: Scope,
        password: Option<Secret>,
        captured: Option<Captured>,
    ) -> (Self, Step) {
        let captured =
            captured.filter(|c| c.caller == caller && Some(&c.answer.text) == password.as_ref());
        let (answer, help) = match captured {
            Some(Captured {
                answer,
                help: Some(help),
                ..
            }) => (answer, help),
            Some(Captured { answer, .. }) => return Self::here(caller, scope, Some(answer)),
            None => return Self::here(caller, scope, password.map(Answer::unseen)),
        };
        match help.and_then(|client| Ok((client.step(&Request::Verify)?, client))) {
            Ok(((events, step), client)) => {
                let runs = Runs::InHelper(client, caller);
                (Self { events, runs }, step)
            }
            Err(fault) => Self::after(&fault, caller, without_helper(scope, &answer), answer),
        }
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        if let Runs::Here(authentication) = &mut self.runs {
            self.events.extend(authentication.take_events());
        }
        std::mem::take(&mut self.events)
    }

    pub fn open_prompt(&self) -> Prompt {
        match &self.runs {
            Runs::Here(authentication) => authentication.open_prompt(),
            Runs::InHelper(..) => Prompt::deaf(),
        }
    }

    /// `None` if the question went unanswered.
    pub fn answer(&mut self, answer: Option<Answer>) -> Step {
        let (client, caller) = match &mut self.runs {
            Runs::Here(authentication) => return authentication.answer(answer),
            Runs::InHelper(client, caller) => (client, caller),
        };
        let text = answer.map(|answer| answer.text.bytes().to_vec());
        let step;
        match client.step(&Request::Answer(text)) {
            Ok(reply) => (self.events, step) = reply,
            Err(fault) => {
                // Only an enforced user is ever asked anything.
                let (scope, answer) = (
                    Scope::OutOfReach(NO_HELPER),
                    Answer::unseen(Secret::new(b"")),
                );
                (*self, step) = Self::after(&fault, caller.clone(), scope, answer);
            }
        }
        step
    }

    fn here(caller: Caller, scope: Scope, answer: Option<Answer>) -> (Self, Step) {
        let (authentication, step) = Authentication::begin(caller, scope, answer);
        let (events, runs) = (Vec::new(), Runs::Here(Box::new(authentication)));
        (Self { events, runs }, step)
    }

    fn after(fault: &Fault, caller: Caller, scope: Scope, answer: Answer) -> (Self, Step) {
        let (mut this, step) = Self::here(caller, scope, Some(answer));
        this.events.push(Event::Log(Line::fault(fault)));
        (this, step)
    }
}

/// The record is left alone unless a code depends on it, as a hung helper may hold its lock.
fn without_helper(scope: Scope, answer: &Answer) -> Scope {
    match scope {
        Scope::Inside(case) if !case.is_enforced() => Scope::Exempt(NO_HELPER),
        Scope::Inside(_) if answer.code.is_none() => Scope::OutOfReach(NO_HELPER),
        Scope::Unprivileged(case) if case.is_enforced() => Scope::OutOfReach(NO_HELPER),
        other => other,
    }
}
