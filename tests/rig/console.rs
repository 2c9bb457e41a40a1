//! A text console: what it shows, and typing at it.

use std::fs;
use std::process::{Child, Command, Stdio};

use nix::sys::termios::{FlushArg, tcflush};

use crate::{Guest, Hand, Script, eventually, sh};

const COLUMNS: usize = 80;

/// What a program does next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shown {
    Password,
    Retype,
    Code,
    In,
    Refused,
}

pub struct Console<'a> {
    guest: &'a Guest,
    number: u8,
    /// `None` at the login prompt, whose programs are systemd's.
    program: Option<Child>,
    transcript: String,
}

impl<'a> Console<'a> {
    /// The real getty and login on tty1.
    pub(crate) fn login(guest: &'a Guest) -> Self {
        sh("chvt 1");
        let mut console = Self::new(guest, 1);
        console.awaits("login:");
        console
    }

    /// A console on which logind starts no getty.
    pub(crate) fn running(guest: &'a Guest, number: u8, command: &str) -> Self {
        let mut console = Self::new(guest, number);
        console.clear();
        console.transcript.clear();
        let tty = format!("/dev/tty{number}");
        // Keys that an earlier scenario left unread.
        tcflush(fs::File::open(&tty).unwrap(), FlushArg::TCIFLUSH).unwrap();
        let script = format!(
            "chvt {number}; exec <{tty} >{tty} 2>&1; stty sane iutf8; exec setsid -c sh -c \"$0\""
        );
        let child = Command::new("sh")
            .args(["-c", &script, command])
            .env("TERM", "linux")
            .stdin(Stdio::null())
            .spawn();
        console.program = Some(child.unwrap());
        console
    }

    fn new(guest: &'a Guest, number: u8) -> Self {
        Self {
            guest,
            number,
            program: None,
            transcript: String::new(),
        }
    }

    /// Waits for the next prompt of an authentication, or for its end.
    #[track_caller]
    pub fn shows(&mut self) -> Shown {
        let shown = eventually(|| self.glance());
        shown.unwrap_or_else(|| panic!("no prompt came:\n{}", self.text()))
    }

    #[track_caller]
    pub fn awaits(&mut self, text: &str) -> &mut Self {
        let found = eventually(|| self.screen().contains(text).then_some(()));
        assert!(found.is_some(), "{text:?} never came:\n{}", self.text());
        // A program may print its prompt a moment before it turns the echo off.
        std::thread::sleep(std::time::Duration::from_millis(300));
        self
    }

    /// Types without waiting for anything.
    pub fn plays(&mut self, script: Script) -> &mut Self {
        self.clear();
        self.guest.keyboard().play(&script);
        self
    }

    pub fn enters(&mut self, line: &str) -> &mut Self {
        self.plays(Script::of(&format!("{line}\n")))
    }

    /// In a shell: a lock that swallows what is typed. The helper is listening when this returns.
    pub fn locks(&mut self) -> &mut Self {
        self.enters("ksd-lock sh -c 'echo LOCK\"\"ED; cat >/dev/null'")
            .awaits("LOCKED")
    }

    /// Waits for a prompt, answers it, and says what came of that.
    #[track_caller]
    pub fn answers(&mut self, script: Script) -> Shown {
        self.answers_by(|console| {
            console.plays(script);
        })
    }

    #[track_caller]
    pub fn answers_by(&mut self, typist: impl FnOnce(&mut Self)) -> Shown {
        let prompt = self.shows();
        assert!(
            matches!(prompt, Shown::Password | Shown::Retype | Shown::Code),
            "{prompt:?}:\n{}",
            self.text()
        );
        self.clear();
        typist(self);
        self.shows()
    }

    #[track_caller]
    pub fn types(&mut self, hand: &mut Hand) -> Shown {
        self.answers(hand.typing())
    }

    #[track_caller]
    pub fn gives(&mut self, text: &str) -> Shown {
        self.answers(Script::of(&format!("{text}\n")))
    }

    /// Types for as long as a retype is asked for. Says where that ended, and after how many tries.
    #[track_caller]
    pub fn keeps_typing(&mut self, hand: &mut Hand) -> (Shown, usize) {
        let tries = (1..).map(|tries| (self.types(hand), tries));
        tries
            .into_iter()
            .find(|(shown, _)| *shown != Shown::Retype)
            .unwrap()
    }

    /// Waits for the program to end.
    #[track_caller]
    pub fn status(&mut self) -> i32 {
        let program = self.program.as_mut().unwrap();
        let status = eventually(|| program.try_wait().unwrap());
        status
            .unwrap_or_else(|| panic!("the program never ended:\n{}", self.text()))
            .code()
            .unwrap_or(-1)
    }

    /// Everything that has been on the screen.
    pub fn text(&self) -> String {
        format!("{}{}", self.transcript, self.screen())
    }

    fn glance(&mut self) -> Option<Shown> {
        if let Some(status) = self
            .program
            .as_mut()
            .and_then(|program| program.try_wait().unwrap())
        {
            return Some(if status.success() {
                Shown::In
            } else {
                Shown::Refused
            });
        }
        let screen = self.screen();
        let last = screen.lines().last()?.to_lowercase();
        let shown = match last.as_str() {
            _ if last.ends_with("password again:") => Shown::Retype,
            _ if last.ends_with("code:") => Shown::Code,
            _ if screen.contains("Sorry, try again") || screen.contains("Login incorrect") => {
                Shown::Refused
            }
            _ if last.contains("password") && last.ends_with(':') => Shown::Password,
            _ if last.ends_with('$') => Shown::In,
            _ => return None,
        };
        Some(shown)
    }

    fn screen(&self) -> String {
        let cells = fs::read(format!("/dev/vcs{}", self.number)).unwrap_or_default();
        let mut screen = String::new();
        for row in cells.chunks(COLUMNS) {
            let row = String::from_utf8_lossy(row);
            // A row that is full, but for a space at the most, goes on in the next.
            match row.ends_with("  ") {
                true => screen.extend([row.trim_end(), "\n"]),
                false => screen.push_str(&row),
            }
        }
        screen.trim().to_owned()
    }

    /// So that the next prompt cannot be mistaken for the last.
    fn clear(&mut self) {
        let screen = self.screen();
        if !screen.is_empty() {
            self.transcript.extend([&screen, "\n"]);
        }
        fs::write(format!("/dev/tty{}", self.number), "\x1b[H\x1b[2J").unwrap();
    }
}

impl Drop for Console<'_> {
    fn drop(&mut self) {
        let Some(program) = &mut self.program else {
            self.clear();
            sh("pkill -KILL -t tty1");
            return;
        };
        if program.try_wait().unwrap().is_none() {
            crate::sh_status(&format!("pkill -KILL -s {}", program.id()));
            program.wait().unwrap();
        }
    }
}
