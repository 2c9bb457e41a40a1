//! Everything that the module says to the person at the prompt.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Notice {
    Enrolled,
    NowEnforced,
    NotRecognised,
    NotSeen,
    Mistyped,
    CodeForStrikes,
    CodeForNotSeen,
    CodeForNewPassword,
    CodeForNoProfile,
    CodeForFault,
    NoCodes,
    CannotCheckHere,
    CodeInSameField,
    WrongCode,
    SpentCode,
    CodesDelayed { seconds: u64 },
    RecoveryCodesLeft(usize),
    OthersStrikes(usize),
    Relearning,
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const ENTER_CODE: &str = "Enter a code from your authenticator app, or a recovery code.";
        match self {
            Self::Enrolled => f.write_str(
                "This machine now learns the rhythm in which you type your password, to notice if \
                 someone else uses it. The timings stay here, encrypted. See pam_ksd(8).",
            ),
            Self::NowEnforced => f.write_str(
                "From now on your typing rhythm is checked at each login. Keep your codes at hand.",
            ),
            Self::NotRecognised => f.write_str(
                "Your typing rhythm was not recognised. Type your password again, or enter a code.",
            ),
            Self::NotSeen => f.write_str(
                "Your typing was not seen. Type your password on this machine's keyboard, or enter a code.",
            ),
            Self::Mistyped => f.write_str("That was not your password. Type it again, or enter a code."),
            Self::CodeForStrikes => write!(f, "Too many tries were not recognised. {ENTER_CODE}"),
            Self::CodeForNotSeen => write!(f, "Your typing cannot be seen from here. {ENTER_CODE}"),
            Self::CodeForNewPassword => write!(f, "Your password has changed. {ENTER_CODE}"),
            Self::CodeForNoProfile => write!(f, "Your typing rhythm is not known. {ENTER_CODE}"),
            Self::CodeForFault => write!(f, "Your typing rhythm cannot be checked just now. {ENTER_CODE}"),
            Self::NoCodes => f.write_str(
                "A code is needed, but codes cannot be checked. Ask an administrator to run `ksd-admin doctor`.",
            ),
            Self::CannotCheckHere => f.write_str(
                "This program cannot check your typing rhythm. Log in on a text console \
                 (Ctrl-Alt-F3). There, find this session with `loginctl` and run \
                 `loginctl unlock-session NUMBER`, or end the locker.",
            ),
            Self::CodeInSameField => f.write_str(
                "To enter a code here, type your password, a space, \"ksd:\" and the code. \
                 Or log in on a text console (Ctrl-Alt-F3).",
            ),
            Self::WrongCode => f.write_str("That code is wrong."),
            Self::SpentCode => f.write_str("That code has been used. Wait for the next one."),
            Self::CodesDelayed { seconds } => write!(
                f,
                "Too many wrong codes. Wait {} min, or enter a recovery code.",
                seconds.div_ceil(60)
            ),
            Self::RecoveryCodesLeft(left) => write!(f, "Recovery codes left: {left}."),
            Self::OthersStrikes(count) => write!(
                f,
                "Earlier tries with your password that were not recognised: {count}. \
                 If they were not yours, change your password."
            ),
            Self::Relearning => f.write_str(
                "Your typing rhythm is being learnt anew. It is checked again once it is known.",
            ),
        }
    }
}
