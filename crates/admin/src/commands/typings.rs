//! Collects typings of one password at the terminal, with a progress bar.

use anyhow::{Result, bail};
use ksd_auth::Secret;
use ksd_rhythm::spelling::Spellings;
use ksd_rhythm::{Recording, Sample};

use crate::terminal::Terminal;

const MAX_FAILURES_IN_A_ROW: usize = 5;

pub struct Typings {
    pub password: Secret,
    /// Of each time that it was typed rightly.
    pub recordings: Vec<Recording>,
}

/// `is_right` has the last word on each entry that agrees with those before it.
pub fn collect(
    terminal: &Terminal,
    noun: &str,
    wanted: u8,
    mut is_right: impl FnMut(&Secret) -> Result<bool>,
) -> Result<Typings> {
    let mut password: Option<Secret> = None;
    let (mut recordings, mut spellings) = (Vec::new(), Spellings::default());
    let (mut done, mut failures) = (0, 0);
    while done < usize::from(wanted) {
        let bar = "#".repeat(done) + &".".repeat(usize::from(wanted) - done);
        let (text, recording) =
            terminal.ask_listening(&format!("[{bar}] {}/{wanted} {noun}: ", done + 1))?;
        let agrees = password.as_ref().is_none_or(|first| *first == text);
        let failure = if text.bytes().is_empty() || !agrees || !is_right(&text)? {
            Some("That was mistyped")
        } else {
            let seen = recording.sample(text.bytes(), &mut spellings).is_some();
            password = Some(text);
            recordings.push(recording);
            (!seen).then_some("That was not seen: it must be typed, on this machine's own keyboard")
        };
        match failure {
            None => (done, failures) = (done + 1, 0),
            Some(why) if failures + 1 == MAX_FAILURES_IN_A_ROW => {
                bail!("{why}. Giving up; nothing changed.")
            }
            Some(why) => {
                failures += 1;
                terminal.say(&format!("{why}. Once more."))?;
            }
        }
    }
    let password = password.unwrap_or_else(|| Secret::new(b""));
    if password.is_short() {
        terminal.say(
            "Warning: with fewer than eight characters, several times as many impostors get in.",
        )?;
    }
    Ok(Typings {
        password,
        recordings,
    })
}

impl Typings {
    pub fn samples(&self, spellings: &mut Spellings) -> Vec<Sample> {
        let sample = |recording: &Recording| recording.sample(self.password.bytes(), spellings);
        self.recordings.iter().filter_map(sample).collect()
    }
}
