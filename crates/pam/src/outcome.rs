//! What PAM is told. Every outcome, a panic included, becomes a code here and nowhere else.

use ksd_auth::{Fault, Outcome, Scope};
use pam::constants::PamResultCode;

use crate::arguments::{Arguments, Role};
use crate::handle::Pam;

/// Never PAM_SUCCESS: however the stack is written, this module grants nothing by itself.
pub fn result_code(outcome: Outcome) -> PamResultCode {
    match outcome {
        Outcome::NotEnrolled | Outcome::OtherMeans | Outcome::Exempt | Outcome::Passed => {
            PamResultCode::PAM_IGNORE
        }
        Outcome::Refused => PamResultCode::PAM_AUTH_ERR,
    }
}

/// An enforced user is refused, and nobody else is.
pub fn after_panic(pam: &Pam, arguments: &Arguments) -> Outcome {
    pam.log_fault(&Fault::Panic);
    let is_refused = arguments.role != Some(Role::Capture)
        && pam.password().is_some()
        && match Scope::of(&pam.caller(), &arguments.places) {
            Scope::Outside | Scope::Exempt(_) => false,
            Scope::OutOfReach(..) => true,
            Scope::Inside(case) | Scope::Unprivileged(case) => case.is_enforced(),
        };
    if is_refused {
        Outcome::Refused
    } else {
        Outcome::Passed
    }
}
