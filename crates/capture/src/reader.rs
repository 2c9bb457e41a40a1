//! A seat's open keyboards, and their latest events.

use std::time::Duration;

use ksd_rhythm::recording::KeyEvent;
use ksd_rhythm::{Keyboard, Micros, Recording};
use nix::time::ClockId;

use crate::background::Background;
use crate::device::Device;
use crate::discovery;
use crate::session::{Session, active_console};
use crate::window::Window;

/// Devices are drained on a fixed beat. Waking for each key would show the rhythm to every
/// account, in the thread's context-switch count. The kernel buffers fifteen keystrokes.
pub const BEAT: Duration = Duration::from_millis(200);

/// After a longer silence the process was stopped or the machine slept, and the prompt's typist
/// may not be the one who typed meanwhile.
const STALL_MICROS: i64 = 3_000_000;

const MAX_KEYBOARDS: usize = 32;

pub struct Reader {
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
    /// The keyboards are open when this returns.
    pub fn open(session: &Session, memory: Duration) -> Self {
        let mut reader = Self {
            session: session.clone(),
            opened: Vec::new(),
            passed_over: Vec::new(),
            devices: Vec::new(),
            keyboards: Vec::new(),
            window: Window::new(memory),
            console: active_console(),
            last_beat: clock(ClockId::CLOCK_BOOTTIME),
        };
        reader.plug_in();
        reader
    }

    /// Call it once in every [`BEAT`].
    pub fn beat(&mut self) {
        self.drain();
        self.plug_in();
    }

    pub fn events(&self) -> Vec<KeyEvent> {
        self.window.in_time_order()
    }

    /// No event up to `ended` is given a second time.
    pub fn take(&mut self, ended: Micros) -> Recording {
        let events = self.events();
        self.window.forget_until(ended);
        Recording {
            keyboards: self.keyboards.clone(),
            events,
            ended,
        }
    }

    fn plug_in(&mut self) {
        // Over days at a greeter, plugging in and out would use up every place.
        let has_no_place = self.opened.len() == MAX_KEYBOARDS && self.devices.len() < MAX_KEYBOARDS;
        if has_no_place || !self.session.may_listen() {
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

    pub fn drain(&mut self) {
        let window = &mut self.window;
        self.devices
            .retain_mut(|device| device.drain_into(window).is_ok());
        let now = event_time();
        let (console, beat) = (active_console(), clock(ClockId::CLOCK_BOOTTIME));
        if console != self.console || beat.micros_since(self.last_beat) > STALL_MICROS {
            window.forget_until(now);
        }
        (self.console, self.last_beat) = (console, beat);
        window.expire(now);
    }

    /// Each close waits tens of milliseconds in the kernel, so they wait side by side.
    pub fn close(&mut self) {
        let last = self.devices.pop();
        let close_aside = |device| Background::spawn(move || drop(device));
        let closing: Vec<_> = self.devices.drain(..).map(close_aside).collect();
        drop((last, closing));
    }
}

/// The present, on the clock that key events carry.
pub fn event_time() -> Micros {
    clock(ClockId::CLOCK_MONOTONIC)
}

fn clock(id: ClockId) -> Micros {
    Micros(
        id.now()
            .map_or(0, |time| Duration::from(time).as_micros() as i64),
    )
}
