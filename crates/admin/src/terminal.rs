//! The person at the terminal. Prompts and codes go there and never to a pipe or a log.

use std::fs::{File, OpenOptions};
use std::io::{BufRead, BufReader, Write};

use anyhow::{Context, Result, ensure};
use ksd_auth::{Opened, Secret};
use ksd_capture::{Listener, Session};
use ksd_rhythm::Recording;
use zeroize::Zeroizing;

use crate::machine::Subject;
use crate::output::Exit;

const PASSWORD_TRIES: usize = 3;

pub struct Terminal(File);

impl Terminal {
    pub fn open() -> Result<Self> {
        let tty = OpenOptions::new().read(true).write(true).open("/dev/tty");
        tty.map(Self)
            .context("this takes a terminal, with the user at it")
    }

    /// For commands that listen to the keyboard.
    pub fn open_at_keyboard() -> Result<Self> {
        let keyboards = ksd_capture::keyboards_of(&Session::of_this_process().seat);
        ensure!(
            !keyboards.is_empty(),
            "this machine has no keyboard in /dev/input"
        );
        let opened = File::open(&keyboards[0].node);
        opened.context("reading the keyboard takes root; run it with sudo")?;
        Self::open()
    }

    pub fn say(&self, text: &str) -> Result<()> {
        Ok(writeln!(&self.0, "{text}")?)
    }

    pub fn ask(&self, label: &str) -> Result<String> {
        write!(&self.0, "{label}")?;
        let mut line = String::new();
        // Unbuffered, so that whatever was typed ahead stays for the next prompt.
        let read = BufReader::with_capacity(1, &self.0).read_line(&mut line)?;
        ensure!(read > 0, "stopped at the prompt");
        Ok(line.trim().to_owned())
    }

    /// Anything but a yes is a no.
    pub fn confirm(&self, question: &str) -> Result<bool> {
        let answer = self.ask(&format!("{question} [y/N] "))?.to_lowercase();
        Ok(answer == "y" || answer == "yes")
    }

    pub fn ask_hidden(&self, label: &str) -> Result<Secret> {
        let text = rpassword::prompt_password(label).map(Zeroizing::new);
        Ok(Secret::new(
            text.context("stopped at the prompt")?.as_bytes(),
        ))
    }

    /// Listens exactly as the module does.
    pub fn ask_listening(&self, label: &str) -> Result<(Secret, Recording)> {
        let listener = Listener::start(&Session::of_this_process())?;
        let text = self.ask_hidden(label)?;
        let recording = listener.stop().take_recording();
        Ok((text, recording.context("the keyboard could not be read")?))
    }

    /// Asks for the password that opens a user's profile.
    pub fn open_profile(&self, user: &Subject) -> Result<(Opened, Secret)> {
        let name = &user.name;
        if !user.record()?.has_profile {
            return Err(Exit::Refused.because(format!(
                "{name} has no profile yet; have them log in, or run `ksd-admin enroll {name}`"
            )));
        }
        for _ in 0..PASSWORD_TRIES {
            let password = self.ask_hidden(&format!("{name}'s password: "))?;
            match Opened::load(&user.store, &user.key(&password)?)? {
                Ok(opened) => return Ok((opened, password)),
                Err(_) => self.say("That password does not open the profile.")?,
            }
        }
        Err(Exit::Refused.because(format!(
            "the profile stays sealed; if the password has changed, run `ksd-admin enroll {name}`"
        )))
    }
}
