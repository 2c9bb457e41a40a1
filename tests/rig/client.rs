//! Authentications in this very process, through libpam and the built module.

use std::path::Path;

use ksd_admin::pam_client::{Message, Transaction};
use ksd_auth::Secret;

/// Under sudo's stack. `answer` is given each question, and may give up on it with `None`.
pub fn authenticates(user: &str, answer: impl FnMut(&str) -> Option<String>) -> bool {
    authenticates_under(None, "sudo", user, answer)
}

pub fn authenticates_under(
    stacks: Option<&Path>,
    service: &str,
    user: &str,
    mut answer: impl FnMut(&str) -> Option<String>,
) -> bool {
    let converse = |message: Message| match message {
        Message::Question(question) => answer(question).map(|text| Secret::new(text.as_bytes())),
        Message::Text(_) => None,
    };
    Transaction::start(service, user, stacks, converse)
        .unwrap()
        .authenticate()
}
