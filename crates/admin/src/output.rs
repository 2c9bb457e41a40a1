//! What a command gives back: text or JSON, and an exit status.

use std::fmt;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use ksd_rhythm::UnixTime;
use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    Failed = 1,
    NoSuchUser = 3,
    Refused = 4,
    Unhealthy = 5,
}

pub struct Reply {
    pub text: String,
    pub json: Value,
    pub exit: Exit,
}

/// An error with an exit status of its own.
#[derive(Debug)]
struct Stop(Exit, String);

impl Exit {
    pub fn because(self, message: impl Into<String>) -> anyhow::Error {
        Stop(self, message.into()).into()
    }
}

impl Reply {
    pub fn new(text: impl Into<String>, json: Value) -> Self {
        let (text, exit) = (text.into(), Exit::Done);
        Self { text, json, exit }
    }

    pub fn changed(message: impl Into<String>) -> Self {
        let message = message.into();
        Self::new(&message, json!({ "changed": true, "message": message }))
    }

    pub fn unchanged(message: impl Into<String>) -> Self {
        let message = message.into();
        let json = json!({ "changed": false, "message": message });
        Self::new(format!("{message}\nNothing changed."), json)
    }
}

pub fn finish(result: anyhow::Result<Reply>, as_json: bool) -> ExitCode {
    // A reader such as `head` may leave early, which is no failure of the command.
    let print = |text: &str| {
        drop(writeln!(
            std::io::stdout(),
            "{}",
            printable(text.trim_end())
        ))
    };
    let exit = match result {
        Ok(reply) => {
            print(&if as_json {
                format!("{:#}", reply.json)
            } else {
                reply.text
            });
            reply.exit
        }
        Err(error) => {
            eprintln!("ksd-admin: {}", printable(&format!("{error:#}")));
            if as_json {
                print(&format!("{:#}", json!({ "error": format!("{error:#}") })));
            }
            error
                .downcast_ref::<Stop>()
                .map_or(Exit::Failed, |stop| stop.0)
        }
    };
    ExitCode::from(exit as u8)
}

/// Columns as wide as their widest cell.
pub fn table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> String {
    let one_line = |cell: String| cell.replace('\n', " ");
    let rows: Vec<_> = rows.into_iter().map(|row| row.map(one_line)).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: [usize; N] = std::array::from_fn(|column| width(column).unwrap_or(0));
    let line = |row: &[String; N]| {
        let cells = row
            .iter()
            .zip(widths)
            .map(|(cell, width)| format!("{cell:width$}  "));
        format!("{}\n", cells.collect::<String>().trim_end())
    };
    rows.iter().map(line).collect()
}

pub fn local_time(time: UnixTime) -> String {
    let zoned = timestamp(time).to_zoned_datetime(jiff::tz::TimeZone::system());
    zoned.strftime("%Y-%m-%d %H:%M").to_string()
}

pub fn json_time(time: UnixTime) -> String {
    timestamp(time).to_string()
}

pub fn percent(share: f32) -> String {
    format!("{:.1}%", share * 100.0)
}

/// Rounded, so that JSON does not show the noise of widening it.
pub fn json_number(number: f32) -> f64 {
    (f64::from(number) * 1e4).round() / 1e4
}

/// Readable by its owner alone. It replaces a file only if that begins with `signature`.
pub fn write_private(path: &Path, bytes: &[u8], signature: &[u8]) -> anyhow::Result<()> {
    if let Ok(metadata) = path.symlink_metadata() {
        let is_small_file = metadata.is_file() && metadata.len() < 1 << 24;
        let is_ours =
            is_small_file && std::fs::read(path).is_ok_and(|old| old.starts_with(signature));
        ensure!(
            is_ours,
            "{} exists, and is something else; choose another name",
            path.display()
        );
    }
    let directory = path.parent().filter(|parent| *parent != Path::new(""));
    let written = tempfile::NamedTempFile::new_in(directory.unwrap_or(Path::new("."))).and_then(
        |mut draft| {
            draft
                .write_all(bytes)
                .and_then(|()| Ok(draft.persist(path)?))
        },
    );
    written
        .map(drop)
        .with_context(|| format!("could not write {}", path.display()))
}

/// Keyboards name themselves, and a name must not be able to drive the terminal.
fn printable(text: &str) -> String {
    text.replace(
        |c: char| c.is_control() && c != '\n' && c != '\t',
        "\u{fffd}",
    )
}

fn timestamp(time: UnixTime) -> jiff::Timestamp {
    jiff::Timestamp::from_second(time.0 as i64).unwrap_or(jiff::Timestamp::MAX)
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.1)
    }
}

impl std::error::Error for Stop {}
