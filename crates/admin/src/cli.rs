//! The command line.

use std::path::PathBuf;

use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum};
use jiff::{Span, SpanRelativeTo};
use ksd_rhythm::UnixTime;

use crate::output::Reply;

const LONGEST_PAUSE_DAYS: u64 = 90;

/// Enrols, tunes and reports for pam_ksd, which checks how a password was typed.
#[derive(Parser)]
#[command(
    name = "ksd-admin",
    version,
    after_help = "\
Exit status: 0 done, 1 failed, 2 bad usage, 3 no such user or not enrolled,
4 refused as unsafe or premature, 5 doctor found a problem."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Print the result as JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// Look for /etc, /var/lib and /run under this directory
    #[arg(long, global = true, default_value = "/", value_name = "DIR")]
    pub root: PathBuf,
}

#[derive(Subcommand)]
pub enum Command {
    /// Enrol a throw-away phrase, then hand the keyboard to a friend. Changes nothing
    Try,
    /// Add the module to the PAM stacks
    Enable {
        /// Show what would be done
        #[arg(long)]
        dry_run: bool,
    },
    /// Take the module out of the PAM stacks. Records stay
    Disable {
        /// Show what would be done
        #[arg(long)]
        dry_run: bool,
    },
    /// Start learning a user's rhythm, or add typings to their profile
    Enroll {
        user: String,
        /// Learn from ordinary logins, and tell the user so at the next one
        #[arg(long)]
        passive: bool,
        /// How often the user types their password now
        #[arg(
            long,
            default_value_t = 10,
            conflicts_with = "passive",
            value_name = "N"
        )]
        #[arg(value_parser = clap::value_parser!(u8).range(1..=50))]
        typings: u8,
    },
    /// Show where one user stands, or all
    Status { user: Option<String> },
    /// Refuse logins in another rhythm. The owner must be present
    Enforce {
        user: String,
        /// Go ahead despite an immature profile or a short password
        #[arg(long)]
        force: bool,
    },
    /// Stop enforcing, but go on scoring and alerting
    Monitor { user: String },
    /// Neither check nor learn for a while, as for an injured hand
    Pause {
        user: String,
        /// For how long, such as 12h, 7d or 2w
        #[arg(long = "for", value_name = "TIME", value_parser = seconds)]
        #[arg(required_unless_present = "end")]
        length: Option<u64>,
        /// End a pause now
        #[arg(long, conflicts_with = "length")]
        end: bool,
    },
    /// Clear a user's strikes, and any delay after wrong codes
    Unlock { user: String },
    /// Forget a user's rhythm and learn it anew. They are monitored until it is mature
    Relearn {
        user: String,
        /// Start from the typings that kept missing under monitor
        #[arg(long)]
        adopt: bool,
    },
    /// Replace a user's phone secret and recovery codes. The owner must be present
    Codes { user: String },
    /// Show what each threshold would mean for a user, or set one
    Tune {
        user: String,
        #[command(flatten)]
        choice: ThresholdChoice,
    },
    /// List alerts
    Alerts {
        user: Option<String>,
        /// The daily review: look for drift, send unsent alerts to syslog, erase what has expired
        #[arg(long, conflicts_with = "user")]
        emit: bool,
    },
    /// Write one HTML page of a user's scores and alerts
    Report {
        user: String,
        /// Where to write it
        #[arg(short, long, default_value = "ksd-report.html", value_name = "FILE")]
        output: PathBuf,
        /// Ask for the user's password, and add how it became a habit
        #[arg(long)]
        with_password: bool,
    },
    /// Write a user's sealed profile to a file, for a second machine
    Export { user: String, file: PathBuf },
    /// Take a user's sealed profile from a file. Their password must be the same here
    Import {
        user: String,
        file: PathBuf,
        /// Replace a profile that is already here
        #[arg(long)]
        force: bool,
    },
    /// Erase everything that is kept about a user
    Remove { user: String },
    /// Check the stacks, files, config and keyboards, and list what is left unchecked
    Doctor,
    /// Print a shell's completion script
    #[command(hide = true)]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
#[group(multiple = false)]
pub struct ThresholdChoice {
    /// Set the threshold of this preset
    #[arg(long)]
    pub preset: Option<PresetName>,
    /// Set the threshold that lets in this share of impostors, such as 2%
    #[arg(long, value_name = "PERCENT", value_parser = share)]
    pub impostors: Option<f32>,
    /// Set the strictest threshold that asks for a retype at this share of logins, such as 5%
    #[arg(long, value_name = "PERCENT", value_parser = share)]
    pub retypes: Option<f32>,
    /// Go back to the config's preset
    #[arg(long)]
    pub reset: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum PresetName {
    Balanced,
    Strict,
}

pub fn completions(shell: clap_complete::Shell) -> Reply {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "ksd-admin", &mut script);
    let script = String::from_utf8_lossy(&script);
    Reply::new(script.as_ref(), serde_json::json!({ "script": script }))
}

fn seconds(text: &str) -> Result<u64, String> {
    let span = text.parse::<Span>().ok();
    let length = span.and_then(|s| s.to_duration(SpanRelativeTo::days_are_24_hours()).ok());
    let seconds = length.ok_or("write it like 12h, 7d or 2w")?.as_secs();
    (u64::try_from(seconds).ok())
        .filter(|seconds| (1..=LONGEST_PAUSE_DAYS * UnixTime::DAY).contains(seconds))
        .ok_or(format!(
            "a pause lasts up to {LONGEST_PAUSE_DAYS} days; for longer, use `monitor`"
        ))
}

/// The sign is required, since 0.05 could mean 5% or 0.05%.
fn share(text: &str) -> Result<f32, String> {
    let number = text
        .trim()
        .strip_suffix('%')
        .map(|n| n.trim().replace(',', "."));
    let percent = number.and_then(|number| number.parse::<f32>().ok());
    (percent.filter(|percent| (0.0..=100.0).contains(percent)))
        .map(|percent| percent / 100.0)
        .ok_or("write it as a percentage with its sign, such as 2% or 0.5%".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lengths_and_shares_read_as_people_write_them() {
        assert_eq!(seconds("7d"), Ok(7 * 86_400));
        assert_eq!(seconds("2 weeks"), Ok(14 * 86_400));
        assert!(
            ["7", "-1d", "0s", "91d", "1mo"]
                .iter()
                .all(|text| seconds(text).is_err())
        );
        assert_eq!(share("0,5 %"), Ok(0.005));
        assert!(
            ["0.05", "NaN%", "-1%"]
                .iter()
                .all(|text| share(text).is_err())
        );
    }

    #[test]
    fn the_man_page_has_every_command_and_option() {
        let page = include_str!("../../../packaging/man/ksd-admin.8").replace("\\-", "-");
        for command in Cli::command()
            .get_subcommands()
            .filter(|c| !c.is_hide_set())
        {
            assert!(
                page.contains(&format!("\\fB{}\\fR", command.get_name())),
                "{command}"
            );
            for option in command.get_arguments().filter_map(|a| a.get_long()) {
                assert!(
                    page.contains(&format!("--{option}")),
                    "{command} --{option}"
                );
            }
        }
    }
}
