//! The prompt for the password itself, and who listens to it: this process, or else the helper.

use std::time::{Duration, Instant};

use ksd_capture::{Session, is_kept_from_keyboards_of};

use crate::helper::{Client, Request, Typist};
use crate::{Answer, Caller, Case, Fault, Places, Prompt, Scope, Secret};

/// Nobody types a password this soon after its prompt, so the host had it beforehand.
const TOO_SOON: Duration = Duration::from_millis(500);

/// `None` where the helper has no part.
pub(crate) type Help = Option<Result<Client, Fault>>;

pub struct FirstPrompt {
    case: Box<Case>,
    places: Places,
    prompt: Prompt,
    help: Help,
    is_privileged: bool,
    opened: Instant,
}

/// What `capture` leaves for `verify`.
pub struct Captured {
    pub(crate) caller: Caller,
    pub(crate) answer: Answer,
    pub(crate) help: Help,
}

impl FirstPrompt {
    /// `None` if the prompt is best left to the next module.
    pub fn open(caller: &Caller, places: &Places) -> Option<Self> {
        let (case, is_privileged) = match Scope::of(caller, places) {
            Scope::Inside(case) => (case, true),
            Scope::Unprivileged(case) => (case, false),
            _ => return None,
        };
        let is_blind = || is_kept_from_keyboards_of(&Session::of_this_process().seat);
        let help = match places.helper_socket().exists() && (!is_privileged || is_blind()) {
            true => ask_for_help(&case, places, typist_of(caller)),
            false => None,
        };
        let prompt = match help {
            None if is_privileged => Prompt::open(&case),
            None if !case.store.is_marked_enforced() => return None,
            _ => Prompt::deaf(),
        };
        Some(Self {
            case,
            places: places.clone(),
            prompt,
            help,
            is_privileged,
            opened: Instant::now(),
        })
    }

    /// Call it the moment that the prompt returns.
    pub fn close(self, text: Secret) -> Captured {
        let Self { case, mut help, .. } = self;
        let is_prefilled = self.opened.elapsed() < TOO_SOON;
        let mut answer = self.prompt.close(text);
        if case.store.is_marked_enforced() {
            answer = answer.split_off_code();
        }
        // A greeter took the typing before this process began. Not so with `sudo -S`, or over ssh.
        if is_prefilled
            && help.is_none()
            && self.places.helper_socket().exists()
            && let typist @ Typist::AtSeat(_) = typist_of(&case.caller)
        {
            help = ask_for_help(&case, &self.places, typist);
        }
        let password = || Request::Password {
            text: answer.text.bytes().to_vec(),
            code: answer.code.as_ref().map(|code| code.bytes().to_vec()),
            is_prefilled,
        };
        let help = help.map(|help| help.and_then(|c| c.send(&password()).map(|()| c)));
        if help.is_none() && self.is_privileged {
            answer = answer.derive_key_ahead(&case);
        }
        let caller = case.caller;
        Captured {
            caller,
            answer,
            help,
        }
    }
}

impl Captured {
    /// If a code came with the password, the password alone, for the modules that check it.
    pub fn password_without_code(&self) -> Option<&Secret> {
        self.answer.code.as_ref().map(|_| &self.answer.text)
    }
}

fn ask_for_help(case: &Case, places: &Places, typist: Typist) -> Help {
    let request = Request::Prompt(case.caller.clone(), typist);
    Client::open(places, &request, case.store.is_marked_enforced()).transpose()
}

fn typist_of(caller: &Caller) -> Typist {
    let session = Session::of_this_process();
    match session.account {
        _ if caller.is_plainly_remote() => Typist::Remote,
        Some(uid) => Typist::Account(uid),
        None => Typist::AtSeat(session.seat),
    }
}
