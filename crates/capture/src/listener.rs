//! Listens to a seat's keyboards from just before a prompt until just after it.

use std::io;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use ksd_rhythm::recording::awaits_release;
use ksd_rhythm::{Keyboard, Micros, Recording};
use nix::time::ClockId;

use crate::background::Background;
use crate::device::Device;
use crate::discovery;
use crate::session::{Session, active_console};
use crate::window::Window;

/// Devices are drained on a fixed beat. Waking for each key would show the rhythm to every
/// account, in this thread's context-switch count. The kernel buffers fifteen keystrokes.
const BEAT: Duration = Duration::from_millis(200);

/// After a longer silence the process was stopped or the machine slept, and the prompt's typist
/// may not be the one who typed meanwhile.
const STALL_MICROS: i64 = 3_000_000;

const RELEASE_POLL: Duration = Duration::from_millis(4);
const RELEASE_POLLS: usize = 40;
const MAX_KEYBOARDS: usize = 32;

/// Dropping it closes the devices and ends the thread.
pub struct Listener {
    // Declared, and so dropped, before the reader, which waits for it.
    stop: Sender<Micros>,
    stopped: Stopped,
}

/// A listener whose prompt has returned. It closes its devices in the background until dropped.
pub struct Stopped {
    recording: Receiver<Recording>,
    _reader: Background<()>,
}

impl Listener {
    /// The keyboards are open when this returns, so no key of the prompt is missed.
    pub fn start(session: &Session) -> io::Result<Self> {
        let mut reader = Box::new(Reader::new(session));
        reader.plug_in();
        let (stop, stop_signal) = mpsc::channel();
        let (deliver, recording) = mpsc::channel();
        let _reader = Background::spawn(move || {
            if let Some(recording) = reader.record(&stop_signal) {
                // Nobody is listening if the password was wrong.
                let _ = deliver.send(recording);
            }
            reader.close();
        })?;
        let stopped = Stopped { recording, _reader };
        Ok(Self { stop, stopped })
    }

    /// Call it the moment that the prompt returns: the typing must end with that Enter.
    pub fn stop(self) -> Stopped {
        // A reader that has died gives no recording, which says all that is needed.
        let _ = self.stop.send(clock(ClockId::CLOCK_MONOTONIC));
        self.stopped
    }
}

impl Stopped {
    /// There is one recording. It may take a moment if a character's key is still down.
    pub fn take_recording(&mut self) -> Option<Recording> {
        self.recording.recv().ok()
    }
}

struct Reader {
    session: Session,
    /// The inputs that were opened, whether or not they have been unplugged since.
    opened: Vec<String>,
    /// Those that are no keyboards of this seat.
    passed_over: Vec<String>,
    devices: Vec<Device>,
    keyboards: Vec<Keyboard>,
    window: Window,
    console: String,
    last_beat: Micros,
}

impl Reader {
    fn new(session: &Session) -> Self {
        Self {
            session: session.clone(),
            opened: Vec::new(),
            passed_over: Vec::new(),
            devices: Vec::new(),
            keyboards: Vec::new(),
            window: Window::new(),
            console: active_console(),
            last_beat: clock(ClockId::CLOCK_BOOTTIME),
        }
    }

    /// `None` if the prompt was abandoned.
    fn record(&mut self, stop: &Receiver<Micros>) -> Option<Recording> {
        let ended = loop {
            match stop.recv_timeout(BEAT) {
                Ok(ended) => break ended,
                Err(RecvTimeoutError::Disconnected) => return None,
                Err(RecvTimeoutError::Timeout) => {
                    self.drain();
                    self.plug_in();
                }
            }
        };
        self.drain();
        for _ in 0..RELEASE_POLLS {
            if !awaits_release(&self.window.in_time_order(), ended) {
                break;
            }
            std::thread::sleep(RELEASE_POLL);
            self.drain();
        }
        Some(Recording {
            keyboards: std::mem::take(&mut self.keyboards),
            events: self.window.in_time_order(),
            ended,
        })
    }

    fn plug_in(&mut self) {
        if !self.session.may_listen() {
            self.close();
            self.opened.clear();
            self.keyboards.clear();
            self.window.clear();
            return;
        }
        let inputs = discovery::inputs();
        self.passed_over.retain(|input| inputs.contains(input));
        for input in inputs {
            let is_known = self.opened.contains(&input) || self.passed_over.contains(&input);
            if is_known || self.opened.len() == MAX_KEYBOARDS {
                continue;
            }
            if discovery::is_something_else(&input, &self.session.seat) {
                self.passed_over.push(input);
                continue;
            }
            let Some(found) = discovery::describe(&input) else {
                continue;
            };
            // A node that is not there yet is tried again on the next beat.
            if let Ok(device) = Device::open(&found.node, self.keyboards.len() as u8) {
                self.devices.push(device);
                self.keyboards.push(found.keyboard);
                self.opened.push(input);
            }
        }
    }

    fn drain(&mut self) {
        let window = &mut self.window;
        self.devices
            .retain_mut(|device| device.drain_into(window).is_ok());
        let now = clock(ClockId::CLOCK_MONOTONIC);
        let (console, beat) = (active_console(), clock(ClockId::CLOCK_BOOTTIME));
        if console != self.console || beat.micros_since(self.last_beat) > STALL_MICROS {
            window.forget_until(now);
        }
        (self.console, self.last_beat) = (console, beat);
        window.expire(now);
    }

    /// Each close waits tens of milliseconds in the kernel, so they wait side by side.
    fn close(&mut self) {
        let last = self.devices.pop();
        let close_aside = |device| Background::spawn(move || drop(device));
        let closing: Vec<_> = self.devices.drain(..).map(close_aside).collect();
        drop((last, closing));
    }
}

fn clock(id: ClockId) -> Micros {
    Micros(
        id.now()
            .map_or(0, |time| Duration::from(time).as_micros() as i64),
    )
}
