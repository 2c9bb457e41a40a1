//! ksd-admin: the root tool that enrols, tunes and reports.

mod cli;
mod commands;
mod machine;
mod output;
pub mod pam_client;
mod services;
pub mod stack;
mod terminal;
mod wiring;

use std::process::ExitCode;

use clap::Parser;

use crate::cli::{Cli, Command};
use crate::commands::*;
use crate::machine::Machine;
use crate::output::Reply;

pub fn run() -> ExitCode {
    let cli = Cli::parse();
    output::finish(dispatch(cli.command, &cli.root), cli.json)
}

fn dispatch(command: Command, root: &std::path::Path) -> anyhow::Result<Reply> {
    let machine = || Machine::at(root);
    match command {
        Command::Try => trial::run(),
        Command::Enroll {
            user,
            passive: true,
            ..
        } => enroll::passively(&machine()?, &user),
        Command::Enroll { user, typings, .. } => enroll::in_person(&machine()?, &user, typings),
        Command::Status { user: Some(user) } => status::of_user(&machine()?, &user),
        Command::Status { user: None } => status::of_everyone(&machine()?),
        Command::Enforce { user, force } => enforce::run(&machine()?, &user, force),
        Command::Monitor { user } => stage::monitor(&machine()?, &user),
        Command::Pause { user, length, .. } => stage::pause(&machine()?, &user, length),
        Command::Unlock { user } => stage::unlock(&machine()?, &user),
        Command::Relearn { user, adopt } => stage::relearn(&machine()?, &user, adopt),
        Command::Remove { user } => stage::remove(&machine()?, &user),
        Command::Codes { user } => codes::renew(&machine()?, &user),
        Command::Tune { user, choice } => tune::run(&machine()?, &user, &choice),
        Command::Alerts { emit: true, .. } => review::run(&machine()?),
        Command::Alerts { user, .. } => alerts::list(&machine()?, user.as_deref()),
        Command::Report {
            user,
            output,
            with_password,
        } => report::run(&machine()?, &user, &output, with_password),
        Command::Export { user, file } => transfer::export(&machine()?, &user, &file),
        Command::Import { user, file, force } => transfer::import(&machine()?, &user, &file, force),
        Command::Doctor => doctor::run(&machine()?),
        Command::Enable { dry_run } => enable::enable(&machine()?, dry_run),
        Command::Disable { dry_run } => enable::disable(&machine()?, dry_run),
        Command::Completions { shell } => Ok(cli::completions(shell)),
    }
}
