//! What happens around a password prompt: listening during it, and deriving the key after it.

use ksd_capture::{Background, Listener, Session, Stopped};
use ksd_rhythm::Recording;

use crate::codes::Code;
use crate::seal::SealKey;
use crate::{Case, Fault, Secret};

/// Joins a code to the password, where there is one field. No password will end so by chance.
const CODE_MARK: &[u8] = b" ksd:";

/// A prompt that is about to be shown. Dropping it abandons the prompt.
pub struct Prompt {
    listener: Option<Listener>,
}

/// What was typed at a prompt, and how. Its threads end when it is dropped, at the latest.
pub struct Answer {
    pub(crate) text: Secret,
    /// One that was typed after the password, in the same field.
    pub(crate) code: Option<Secret>,
    pub(crate) recall: Option<Box<dyn FnOnce() -> Option<Recording>>>,
    pub(crate) listener: Option<Stopped>,
    pub(crate) key: Option<Background<Result<SealKey, Fault>>>,
}

impl Prompt {
    /// If listening cannot start, the typing is simply not seen.
    pub fn open(case: &Case) -> Self {
        if case.fault.is_some() || case.caller.is_plainly_remote() {
            return Self::deaf();
        }
        let listener = Listener::start(&Session::of_this_process()).ok();
        Self { listener }
    }

    /// A prompt at which nothing is listened for.
    pub(crate) fn deaf() -> Self {
        Self { listener: None }
    }

    /// Call it the moment that the prompt returns.
    pub fn close(self, text: Secret) -> Answer {
        let listener = self.listener.map(Listener::stop);
        Answer {
            listener,
            ..Answer::unseen(text)
        }
    }
}

impl Answer {
    pub fn unseen(text: Secret) -> Self {
        Self {
            text,
            code: None,
            recall: None,
            listener: None,
            key: None,
        }
    }

    /// For a caller that has listened by other means. `recall` runs only when the typing is judged.
    pub fn recorded(text: Secret, recall: impl FnOnce() -> Option<Recording> + 'static) -> Self {
        Self {
            recall: Some(Box::new(recall)),
            ..Self::unseen(text)
        }
    }

    pub fn with_code(self, code: Option<Secret>) -> Self {
        Self { code, ..self }
    }

    /// Takes a code off the end of the text, if it has one.
    pub(crate) fn split_off_code(mut self) -> Self {
        let text = self.text.bytes();
        let is_mark = |part: &[u8]| part.eq_ignore_ascii_case(CODE_MARK);
        let Some(mark) = text.windows(CODE_MARK.len()).rposition(is_mark) else {
            return self;
        };
        let (password, code) = (&text[..mark], &text[mark + CODE_MARK.len()..]);
        if Code::parse(code).is_some() {
            (self.text, self.code) = (Secret::new(password), Some(Secret::new(code)));
        }
        self
    }

    /// Starts on the profile's key, so that this runs beside pam_unix's own hash.
    pub fn derive_key_ahead(mut self, case: &Case) -> Self {
        let (password, store) = (self.text.clone(), case.store.clone());
        let derive = move || SealKey::for_profile_in(&store, &password);
        self.key = Background::spawn(derive).ok();
        self
    }

    pub(crate) fn take_recording(&mut self) -> Option<Recording> {
        let heard = self.listener.as_mut().and_then(Stopped::take_recording);
        heard.or_else(|| self.recall.take()?())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(text: &str) -> (String, Option<String>) {
        let answer = Answer::unseen(Secret::new(text.as_bytes())).split_off_code();
        let shown = |secret: &Secret| String::from_utf8(secret.bytes().to_vec()).unwrap();
        (shown(&answer.text), answer.code.as_ref().map(shown))
    }

    #[test]
    fn only_a_marked_code_is_taken_off_a_password() {
        for (text, password, code) in [
            ("pw ksd:123456", "pw", "123456"),
            ("a ksd:b KSD: 0123-4567-89AB", "a ksd:b", " 0123-4567-89AB"),
        ] {
            assert_eq!(split(text), (password.into(), Some(code.into())));
        }
        for text in [
            "",
            "door code 123456",
            "pwksd:123456",
            "pw ksd:12345",
            "pw ksd:",
        ] {
            assert_eq!(split(text), (text.into(), None));
        }
    }
}
