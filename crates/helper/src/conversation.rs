//! One connection, from its first request to its last reply.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use ksd_auth::helper::{PULSE, Reply, Request, Typist, Wire};
use ksd_auth::{
    Answer, Authentication, Caller, Case, Event, Outcome, Question, Scope, Secret, Step, User,
};

use crate::gate::Ticket;
use crate::listening::{Lease, seat_of};
use crate::logind::is_enrolled;
use crate::sittings::RETYPE_WITHIN;
use crate::{Helper, log};

/// How long a prompt is listened to. One that is answered later is "not seen", and asked again.
const PROMPT_CAP: Duration = Duration::from_secs(120);
const FIRST_REQUEST_WITHIN: Duration = Duration::from_secs(5);

/// While these last, the password is in memory.
const VERIFY_WITHIN: Duration = Duration::from_secs(30);
const ANSWER_WITHIN: Duration = Duration::from_mins(10);

struct Conversation<'a> {
    helper: &'static Helper,
    wire: &'a Wire,
    peer: u32,
    caller: Caller,
    typist: Typist,
    lease: Option<Lease<'static>>,
}

/// Not inlined, so that its frame is among those that are wiped.
#[inline(never)]
pub fn serve(helper: &'static Helper, wire: &Arc<Wire>, ticket: Ticket) -> Option<()> {
    let peer = ticket.uid();
    match wire.receive(Some(FIRST_REQUEST_WITHIN))? {
        Request::Ping => {
            helper.listening.check_alive();
            wire.send(&Reply::Ready).ok()
        }
        Request::Lock => hold_lock(helper, wire, ticket),
        Request::Prompt(caller, typist) => {
            let typist = if peer == 0 {
                typist
            } else {
                Typist::Account(peer)
            };
            Conversation {
                helper,
                wire,
                peer,
                caller,
                typist,
                lease: None,
            }
            .run()
        }
        _ => None,
    }
}

/// A screen may be locked from the background. It is listened to only while it is in front.
fn hold_lock(helper: &Helper, wire: &Arc<Wire>, ticket: Ticket) -> Option<()> {
    let peer = ticket.uid();
    let lease = pulsing(helper, wire, || {
        let user = User::numbered(peer).ok()??;
        let lease = || helper.listening.lease(&Typist::Account(peer), None);
        is_enrolled(user.name, &helper.places).then(lease)
    });
    let Some(_lease) = lease else {
        return wire.send(&Reply::Outside).ok();
    };
    wire.send(&Reply::Ready).ok()?;
    drop(ticket);
    helper.locks.hold(peer, wire);
    Some(())
}

impl Conversation<'_> {
    fn run(mut self) -> Option<()> {
        let case = match pulsing(self.helper, self.wire, || self.open_case()) {
            Ok(case) => case,
            Err(reply) => return self.wire.send(&reply).ok(),
        };
        self.wire.send(&Reply::Ready).ok()?;
        let Request::Password {
            text,
            code,
            is_prefilled,
        } = self.wire.receive(None)?
        else {
            return None;
        };
        let code = code.as_deref().map(Secret::new);
        let answer = self.typed(&text).with_code(code).derive_key_ahead(&case);
        if is_prefilled {
            // Whatever comes of this attempt, the next is seen, even if nobody announced the lock.
            self.helper.listening.linger(&self.typist, RETYPE_WITHIN);
        }
        let Request::Verify = self.wire.receive(Some(VERIFY_WITHIN))? else {
            return None;
        };
        // The prompt may be hours old, and the record or the seat another by now.
        let scope = match pulsing(self.helper, self.wire, || self.case()) {
            Ok(case) => Scope::Inside(case),
            Err(Reply::Outside) => Scope::Outside,
            Err(reply) => return self.wire.send(&reply).ok(),
        };
        match is_prefilled {
            true => self.decide_at_once(scope, answer),
            false => self.converse(scope, answer),
        }
    }

    fn open_case(&mut self) -> Result<Box<Case>, Reply> {
        // Any daemon looks like a login program, and must not ride on a desktop's typing.
        if matches!(self.typist, Typist::AtSeat(_))
            && !self.helper.listening.is_locked(&self.typist)
        {
            return Err(Reply::Outside);
        }
        let case = self.case()?;
        self.listen();
        Ok(case)
    }

    fn case(&self) -> Result<Box<Case>, Reply> {
        let is_own_name =
            || matches!(User::named(&self.caller.user), Ok(Some(user)) if user.uid == self.peer);
        if self.peer != 0 && !is_own_name() {
            return Err(Reply::Denied);
        }
        match Scope::of(&self.caller, &self.helper.places) {
            Scope::Outside | Scope::Exempt(_) => Err(Reply::Outside),
            Scope::Inside(case) if self.peer == 0 => Ok(case),
            // Without a seat, as under VNC, nothing is heard, and only a code lets the owner in.
            Scope::Inside(mut case) if seat_of(&self.typist).is_some() || case.is_enforced() => {
                case.require_proof();
                Ok(case)
            }
            _ => Err(Reply::Denied),
        }
    }

    fn decide_at_once(&mut self, scope: Scope, answer: Answer) -> Option<()> {
        let (sittings, caller) = (&self.helper.sittings, &self.caller);
        let earlier = sittings.earlier(self.peer, caller);
        let (mut authentication, outcome, unfinished) = pulsing(self.helper, self.wire, || {
            Authentication::in_one_field(caller.clone(), scope, answer, earlier)
        });
        if let Some(unfinished) = unfinished {
            sittings.keep(self.peer, caller, unfinished);
        } else if outcome != Outcome::Refused {
            sittings.end(self.peer, caller);
            self.helper.listening.stop_lingering(&self.typist);
        }
        self.report(&mut authentication, Step::Done(outcome))
    }

    fn converse(&mut self, scope: Scope, answer: Answer) -> Option<()> {
        let begin = || Authentication::begin(self.caller.clone(), scope, Some(answer));
        let (mut authentication, mut step) = pulsing(self.helper, self.wire, begin);
        loop {
            if step == Step::Ask(Question::Retype) {
                self.listen();
            } else {
                self.lease = None;
            }
            self.report(&mut authentication, step)?;
            let Step::Ask(_) = step else {
                return Some(());
            };
            let answer = match self.wire.receive(Some(ANSWER_WITHIN)) {
                Some(Request::Answer(text)) => text.map(|text| self.typed(&text)),
                // Timed out or gone: the module finds the connection closed.
                _ => return None,
            };
            step = pulsing(self.helper, self.wire, || authentication.answer(answer));
        }
    }

    fn listen(&mut self) {
        self.lease = Some(self.helper.listening.lease(&self.typist, Some(PROMPT_CAP)));
    }

    /// No event is looked at until the authentication asks for it.
    fn typed(&self, text: &[u8]) -> Answer {
        let (listening, typist) = (&self.helper.listening, self.typist.clone());
        let given = ksd_capture::event_time();
        Answer::recorded(Secret::new(text), move || listening.take(&typist, given))
    }

    /// Every line is logged, even if the caller has stopped waiting.
    fn report(&self, authentication: &mut Authentication, step: Step) -> Option<()> {
        for event in authentication.take_events() {
            match event {
                Event::Log(line) => log(&line.with("caller-uid", &self.peer.to_string())),
                Event::Tell(notice) => drop(self.wire.send(&Reply::Tell(notice))),
            }
        }
        if step == Step::Done(Outcome::Passed) {
            self.helper.locks.end(self.peer);
        }
        self.wire.send(&Reply::Step(step)).ok()
    }
}

fn pulsing<T>(helper: &Helper, wire: &Wire, work: impl FnOnce() -> T) -> T {
    std::thread::scope(|scope| {
        let (_working, done) = mpsc::channel::<()>();
        scope.spawn(move || {
            while done.recv_timeout(PULSE) == Err(RecvTimeoutError::Timeout) {
                helper.listening.check_alive();
                let _ = wire.send(&Reply::Working);
            }
        });
        work()
    })
}
