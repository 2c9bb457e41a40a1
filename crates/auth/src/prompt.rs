//! What happens around a password prompt: listening during it, and deriving the key after it.

use ksd_capture::{Background, Listener, Session, Stopped};
use ksd_rhythm::Recording;

use crate::seal::SealKey;
use crate::{Case, Fault, Secret};

/// A prompt that is about to be shown. Dropping it abandons the prompt.
pub struct Prompt {
    listener: Option<Listener>,
}

/// What was typed at a prompt, and how. Its threads end when it is dropped, at the latest.
pub struct Answer {
    pub(crate) text: Secret,
    pub(crate) recording: Option<Recording>,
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
            recording: None,
            listener: None,
            key: None,
        }
    }

    /// For a caller that has listened by other means.
    pub fn recorded(text: Secret, recording: Recording) -> Self {
        Self {
            recording: Some(recording),
            ..Self::unseen(text)
        }
    }

    pub fn text(&self) -> &Secret {
        &self.text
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
        heard.or(self.recording.take())
    }
}
