//! `enforce`: the one step that can keep an owner out, so it checks everything first.

use std::os::unix::fs::PermissionsExt;

use anyhow::{Context, Result};
use ksd_auth::config::Config;
use ksd_auth::{User, now};
use ksd_rhythm::Stage;

use super::{codes, enable, status};
use crate::machine::Machine;
use crate::output::{Exit, Reply};
use crate::services::{self, Fate, Service};
use crate::terminal::Terminal;
use crate::wiring::{self, Plan, Wiring};

pub fn run(machine: &Machine, name: &str, force: bool) -> Result<Reply> {
    let (user, config) = (machine.user(name)?, machine.config()?);
    let (name, record) = (&user.name, user.record()?);
    let services = services::survey(machine, &config);
    check_stacks(machine, &services)?;
    let fails_open = services.iter().any(|service| service.analysis.fails_open);
    let waits = record.adopts_candidate || record.standing.relearning && force;
    if record.standing.enforced && user.store.is_marked_enforced() && !fails_open && !waits {
        return Ok(Reply::unchanged(format!(
            "{name} is enforced already. State: {}.",
            status::state(&record, now())
        )));
    }
    if User::named(name)?.is_some_and(|account| account.is_in_any(&config.exempt.groups)) {
        return refuse(format!(
            "{name} is in one of the config's exempt groups, so nothing would be checked"
        ));
    }
    if !record.standing.maturity.is_reached() && !force {
        let maturity = status::maturity(&record.standing.maturity);
        return refuse(format!(
            "{name}'s profile is {maturity}.\nWait for more logins, or use --force and expect many retypes."
        ));
    }

    let terminal = Terminal::open()?;
    let (opened, password) = terminal.open_profile(&user)?;
    if opened.profile.keyboards().is_empty() {
        return refuse(format!(
            "no typing of {name}'s has been seen yet; run `ksd-admin enroll {name}`"
        ));
    }
    if password.is_short() && !force {
        return refuse(
            "with fewer than eight characters, several times as many impostors get in; choose a longer password, or use --force",
        );
    }
    terminal.say(&format!(
        "\nOnce {name} is enforced:\n{}",
        services::as_table(&services)
    ))?;
    if fails_open {
        terminal.say("The stacks will also require the module. Remove it only with the package, or after `ksd-admin disable`.\n")?;
    }
    let exemptions = choose_exemptions(&terminal, name, &services)?;
    if !terminal.confirm(&format!("Enforce {name}?"))? {
        return refuse("not confirmed, so nothing changed");
    }
    codes::prove(machine, &terminal, &user)?;

    exempt(machine, &exemptions)?;
    if fails_open {
        enable::rewire(machine, Wiring::Strict)?;
        let services = services::survey(machine, &config);
        if let Some(service) = services.iter().find(|service| service.analysis.fails_open) {
            return refuse_lenient(service);
        }
    }
    machine.update(name, |_, record| {
        (record.standing.enforced, record.standing.relearning) = (true, false);
        // A pending adoption would end enforcement at the next login, whoever made it.
        (record.is_held_in_monitor, record.adopts_candidate) = (false, false);
        machine.note(name, "enforced");
        let state = match record.standing.stage(now()) {
            Stage::Enforce => "enforced".into(),
            _ => status::state(record, now()),
        };
        Ok(Reply::changed(format!("{name} is now {state}. Keep this terminal open until you have logged in once on another.")))
    })
}

fn check_stacks(machine: &Machine, services: &[Service]) -> Result<()> {
    if let Some(service) = services
        .iter()
        .find(|service| matches!(service.fate, Fate::Unsound(_)))
    {
        return refuse(format!(
            "the PAM stack of {} is unsound: {}; see pam_ksd(8)",
            service.name,
            service.fate.meaning()
        ));
    }
    if !services::is_wired(services) {
        return refuse("the module is in no PAM stack; run `ksd-admin enable` first");
    }
    let lenient = services.iter().find(|service| service.analysis.fails_open);
    match (lenient, wiring::plan(machine, Wiring::Strict)) {
        (Some(service), Ok(Plan::ByHand(_)) | Err(_)) => refuse_lenient(service),
        _ => Ok(()),
    }
}

fn refuse_lenient<T>(service: &Service) -> Result<T> {
    refuse(format!(
        "in the PAM stack of {}, take module_unknown=ignore off the `verify` line first: \
         whoever runs su can keep the module from loading",
        service.name
    ))
}

fn choose_exemptions<'a>(
    terminal: &Terminal,
    name: &str,
    services: &'a [Service],
) -> Result<Vec<&'a str>> {
    let mut chosen = Vec::new();
    for service in services
        .iter()
        .filter(|service| service.fate == Fate::Stranded)
    {
        let service = service.name.as_str();
        terminal.say(&format!(
            "Until ksd-helper is installed and started, {service} will never let {name} in, unless it is exempt."
        ))?;
        if terminal.confirm(&format!(
            "Exempt {service}, so that everyone's password alone is enough there?"
        ))? {
            chosen.push(service);
        }
    }
    Ok(chosen)
}

/// Adds to the config's list, and keeps its comments.
fn exempt(machine: &Machine, services: &[&str]) -> Result<()> {
    if services.is_empty() {
        return Ok(());
    }
    let path = machine.places.config();
    let path = path.canonicalize().unwrap_or(path);
    let text = if path.exists() {
        std::fs::read_to_string(&path)?
    } else {
        String::new()
    };
    let mut document: toml_edit::DocumentMut = text.parse()?;
    let list = &mut document["exempt"].or_insert(toml_edit::table())["services"];
    let list = list
        .or_insert(toml_edit::value(toml_edit::Array::new()))
        .as_array_mut();
    list.context("exempt.services is not a list")?
        .extend(services.iter().copied());
    let text = document.to_string();
    Config::parse(text.as_bytes(), &path)?;

    // Lockers run as the user, and must be able to read that they are exempt.
    let directory = path.parent().context("the config has no directory")?;
    if !directory.exists() {
        std::fs::create_dir_all(directory)?;
        std::fs::set_permissions(directory, PermissionsExt::from_mode(0o755))?;
    }
    let draft = tempfile::NamedTempFile::new_in(directory)?;
    std::fs::write(&draft, text)?;
    draft
        .as_file()
        .set_permissions(PermissionsExt::from_mode(0o644))?;
    draft.as_file().sync_all()?;
    draft
        .persist(&path)
        .map(drop)
        .with_context(|| format!("could not write {}", path.display()))
}

fn refuse<T>(why: impl Into<String>) -> Result<T> {
    Err(Exit::Refused.because(why))
}
