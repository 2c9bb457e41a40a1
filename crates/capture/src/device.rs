//! One open keyboard.

use std::fs::OpenOptions;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use evdev::raw_stream::RawDevice;
use evdev::{EventSummary, EventType, InputEvent, SynchronizationCode};
use ksd_rhythm::recording::{Action, KeyEvent};
use ksd_rhythm::{Key, Micros};
use nix::libc;

use crate::window::Window;

/// More than the kernel's buffer can hold, so only a flood is cut short.
const MAX_READS: usize = 64;

pub struct Device {
    raw: RawDevice,
    /// Its index in the recording's keyboards.
    keyboard: u8,
}

impl Device {
    pub fn open(node: &Path, keyboard: u8) -> io::Result<Self> {
        let file = OpenOptions::new()
            .read(true)
            .custom_flags(libc::O_NONBLOCK)
            .open(node)?;
        ioctl::use_monotonic_clock(file.as_raw_fd())?;
        // Scan codes would fill a third of the kernel's small buffer. It works without this too.
        let _ = ioctl::receive_only(file.as_raw_fd(), EventType::KEY);
        let raw = RawDevice::from_fd(file.into())?;
        Ok(Self { raw, keyboard })
    }

    /// Moves what the kernel has buffered into `window`. An error means that the device is gone.
    pub fn drain_into(&mut self, window: &mut Window) -> io::Result<()> {
        for _ in 0..MAX_READS {
            match self.raw.fetch_events() {
                Ok(events) => events.for_each(|event| file(event, self.keyboard, window)),
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

fn file(event: InputEvent, keyboard: u8, window: &mut Window) {
    let since_boot = event.timestamp().duration_since(std::time::UNIX_EPOCH);
    let at = Micros(since_boot.unwrap_or_default().as_micros() as i64);
    match event.destructure() {
        EventSummary::Key(_, code, value) => window.push(KeyEvent {
            keyboard,
            key: Key(code.0),
            action: match value {
                0 => Action::Release,
                1 => Action::Press,
                _ => Action::Repeat,
            },
            at,
        }),
        EventSummary::Synchronization(_, SynchronizationCode::SYN_DROPPED, _) => {
            window.forget_until(at);
        }
        _ => {}
    }
}

/// The two evdev requests that the evdev crate lacks.
#[allow(unsafe_code)]
mod ioctl {
    use std::os::fd::RawFd;

    use evdev::EventType;
    use nix::libc;

    nix::ioctl_write_ptr!(eviocsclockid, b'E', 0xa0, libc::c_int);
    nix::ioctl_write_ptr!(eviocsmask, b'E', 0x93, libc::input_mask);

    pub fn use_monotonic_clock(device: RawFd) -> nix::Result<()> {
        // SAFETY: the kernel reads one int from a pointer that is valid for the call.
        unsafe { eviocsclockid(device, &libc::CLOCK_MONOTONIC) }.map(drop)
    }

    pub fn receive_only(device: RawFd, wanted: EventType) -> nix::Result<()> {
        let types: libc::c_ulong = 1 << wanted.0;
        let mask = libc::input_mask {
            // The mask of type 0 is the mask over the types themselves.
            type_: 0,
            codes_size: size_of_val(&types) as u32,
            codes_ptr: (&raw const types).expose_provenance() as u64,
        };
        // SAFETY: the kernel reads `mask`, and `codes_size` bytes of `types`; both outlive the call.
        unsafe { eviocsmask(device, &mask) }.map(drop)
    }
}
