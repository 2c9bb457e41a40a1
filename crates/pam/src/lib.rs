//! pam_ksd.so. `capture` goes just above the module that checks the password, and `verify` below it.

#![deny(clippy::print_stdout, clippy::print_stderr, clippy::dbg_macro)]

mod arguments;
mod entry;
mod handle;
mod outcome;

use ksd_auth::{Fault, FirstPrompt, Outcome, Question, Scope, Step, Verification};

use crate::arguments::{Arguments, Role};
use crate::handle::Pam;

/// Whatever the module frees is wiped first, so no copy of a key or timing stays in the host.
#[global_allocator]
static ALLOCATOR: zeroizing_alloc::ZeroAlloc<std::alloc::System> =
    zeroizing_alloc::ZeroAlloc(std::alloc::System);

fn authenticate(pam: &mut Pam, arguments: &Arguments) -> Outcome {
    match arguments.role {
        Some(Role::Capture) => capture(pam, arguments),
        // A line that cannot be understood may be the only one that stands in an impostor's way.
        Some(Role::Verify) | None => verify(pam, arguments),
    }
}

/// Asks for the password in pam_unix's place, and listens meanwhile.
fn capture(pam: &mut Pam, arguments: &Arguments) -> Outcome {
    // Hosts retry on the same handle, and an earlier attempt's typing must not serve this one.
    pam.take_captured();
    let caller = pam.caller_asking_for_user();
    let Some(prompt) = FirstPrompt::open(&caller, &arguments.places) else {
        return Outcome::NotEnrolled;
    };
    let Some(text) = pam.ask_for_password() else {
        // Otherwise Ctrl-C or Ctrl-D would only lead to the next module's prompt.
        return Outcome::Refused;
    };
    let captured = prompt.close(text);
    if let Some(password) = captured.password_without_code() {
        pam.set_password(password);
    }
    pam.keep_captured(captured);
    Outcome::Passed
}

fn verify(pam: &mut Pam, arguments: &Arguments) -> Outcome {
    let (caller, captured) = (pam.caller(), pam.take_captured());
    let mut scope = Scope::of(&caller, &arguments.places);
    if !arguments.are_understood {
        scope = scope.with_fault(Fault::Arguments);
    }
    let (mut verification, mut step) = Verification::begin(caller, scope, pam.password(), captured);
    loop {
        verification
            .take_events()
            .iter()
            .for_each(|event| pam.deliver(event));
        let label = match step {
            Step::Done(outcome) => return outcome,
            Step::Ask(Question::Retype) => "Password again: ",
            Step::Ask(Question::Code) => "Code: ",
        };
        let prompt = verification.open_prompt();
        let answer = pam.ask(label).map(|text| prompt.close(text));
        step = verification.answer(answer);
    }
}
