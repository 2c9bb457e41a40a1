//! `enroll`: start a record, with typings given now or at later logins.

use anyhow::Result;
use ksd_auth::record::Record;
use ksd_auth::{ADMIN_SERVICE, Opened, Secret, now};

use super::{status, typings};
use crate::machine::{Machine, Subject};
use crate::output::Reply;
use crate::pam_client::{Message, Transaction};
use crate::services;
use crate::terminal::Terminal;

pub fn passively(machine: &Machine, name: &str) -> Result<Reply> {
    let user = machine.user(name)?;
    let (name, reminder) = (&user.name, reminder(machine, &user)?);
    let locked = user.store.lock()?;
    if is_enrolled(&user)? {
        return Ok(Reply::unchanged(format!(
            "{name} is already enrolled.{reminder}"
        )));
    }
    locked.save(&Record::new(name, now()))?;
    machine.note(name, "enrolled");
    Ok(Reply::changed(format!(
        "Enrolled {name}. Learning starts at their next login, which tells them so.{reminder}"
    )))
}

pub fn in_person(machine: &Machine, name: &str, count: u8) -> Result<Reply> {
    let (user, config) = (machine.user(name)?, machine.config()?);
    let name = &user.name;
    // Whatever would keep the typings from being saved should show before they are given.
    if is_enrolled(&user)? {
        user.key(&Secret::new(b""))?;
    }
    let terminal = Terminal::open_at_keyboard()?;
    terminal.say(&format!(
        "{name}: type your password {count} times, as you always do. It is not shown."
    ))?;
    let typings = typings::collect(&terminal, "Password", count, |password| {
        pam_accepts(name, password)
    })?;

    let locked = user.store.lock()?;
    let key = user.key(&typings.password)?;
    if !is_enrolled(&user)? {
        locked.save(&Record::new(name, now()))?;
    }
    let mut opened = Opened::load(&locked, &key)?.unwrap_or_else(|unopened| unopened.start_anew());
    let samples = typings.samples(&mut opened.profile.spellings);
    let learnt = samples.len();
    for sample in samples {
        opened
            .account(config.preset.threshold(), now())
            .enrol(sample);
    }
    opened.save_profile(&locked, &key)?;
    (opened.record.is_untold, opened.record.last_used) = (false, now());
    locked.save(&opened.record)?;
    machine.note(name, "typings-added");
    Ok(Reply::changed(format!(
        "Learnt {learnt} typings for {name}.\nProfile: {}.\nState: {}.{}",
        status::maturity(&opened.record.standing.maturity),
        status::state(&opened.record, now()),
        reminder(machine, &user)?,
    )))
}

fn is_enrolled(user: &Subject) -> Result<bool> {
    if !user.store.path_of::<Record>().exists() && !user.store.is_marked_enforced() {
        return Ok(false);
    }
    user.record().map(|_| true)
}

/// A stack that succeeds without asking, as by a fingerprint, has not checked the password.
fn pam_accepts(name: &str, password: &Secret) -> Result<bool> {
    let mut was_asked = false;
    let answer = |message: Message| {
        was_asked |= matches!(message, Message::Question(_));
        Some(password.clone())
    };
    let accepted = Transaction::start(ADMIN_SERVICE, name, None, answer)?.authenticate();
    Ok(accepted && was_asked)
}

fn reminder(machine: &Machine, user: &Subject) -> Result<&'static str> {
    let config = machine.config()?;
    let account = ksd_auth::User::named(&user.name)?;
    Ok(
        if !services::is_wired(&services::survey(machine, &config)) {
            "\nThe module is not in the PAM stacks yet, so logins teach it nothing. Run `ksd-admin enable`."
        } else if account.is_some_and(|account| account.is_in_any(&config.exempt.groups)) {
            "\nThey are in an exempt group, so their logins are not listened to."
        } else {
            ""
        },
    )
}
