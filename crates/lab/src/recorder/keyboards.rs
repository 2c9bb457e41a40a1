//! The terminal's text, with what evdev heard meanwhile.

use std::fs::File;
use std::time::Duration;
use std::{io, mem, thread};

use anyhow::{Context, Result, ensure};
use ksd_capture::{Listener, Session};

use super::Line;

/// A line arrives at Enter's press. The published detectors want its release too.
const ENTER_HOLD: Duration = Duration::from_millis(250);

const OTHER_WAY: &str = "`ksd-lab serve` records in a browser instead";

/// They are listened to until this is dropped.
pub struct Keyboards {
    session: Session,
    listener: Listener,
}

impl Keyboards {
    pub fn open() -> Result<Self> {
        let session = Session::of_this_process();
        let found = ksd_capture::keyboards_of(&session.seat);
        ensure!(
            !found.is_empty(),
            "this machine has no keyboard in /dev/input; {OTHER_WAY}"
        );
        for node in found.iter().map(|keyboard| &keyboard.node) {
            File::open(node).with_context(|| {
                let node = node.display();
                format!("cannot read {node}, which takes root or the group `input`; {OTHER_WAY}")
            })?;
        }
        let listener = Listener::start(&session)?;
        Ok(Self { session, listener })
    }

    /// Its text is empty at the end of the input.
    pub fn next_line(&mut self) -> Result<Line> {
        let text = io::stdin().lines().next().transpose();
        let text = text
            .context("cannot read the terminal")?
            .unwrap_or_default();
        // The next line's listener starts first, for a typist who goes straight on.
        let listener = mem::replace(&mut self.listener, Listener::start(&self.session)?);
        thread::sleep(ENTER_HOLD);
        let heard = listener.stop().take_recording();
        let heard = heard.context("the keyboard could not be read")?;
        ensure!(
            text.is_empty() || !heard.keyboards.is_empty(),
            "the keyboard is unplugged, or its seat is not this account's; {OTHER_WAY}"
        );
        Ok(Line { text, heard })
    }
}
