//! A keyboard made with uinput. The console and the module both take it for a real one.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use evdev::uinput::VirtualDevice;
use evdev::{AttributeSet, BusType, EventType, InputEvent, InputId, KeyCode};

use crate::{Script, sh};

/// Dropping it unplugs it.
pub struct Keyboard(VirtualDevice);

impl Keyboard {
    pub fn plug_in(name: &str) -> Self {
        let keys: AttributeSet<_> = (1..128).map(KeyCode).collect();
        let builder = VirtualDevice::builder().unwrap().name(name);
        let builder = builder.input_id(InputId::new(BusType::BUS_VIRTUAL, 0, 0, 1));
        let keyboard = Self(builder.with_keys(&keys).unwrap().build().unwrap());
        // udev's work on the new device would compete with the replay for the one processor.
        sh("udevadm settle");
        keyboard
    }

    pub fn node(&mut self) -> PathBuf {
        self.0
            .enumerate_dev_nodes_blocking()
            .unwrap()
            .next()
            .unwrap()
            .unwrap()
    }

    /// 1 is a press, 0 a release and 2 an auto-repeat.
    pub fn send(&mut self, key: KeyCode, value: i32) {
        self.0
            .emit(&[InputEvent::new(EventType::KEY.0, key.0, value)])
            .unwrap();
    }

    pub fn play(&mut self, script: &Script) {
        let (events, started) = (script.events(), Instant::now());
        for &(at, key, value) in &events {
            let due = Duration::from_micros(at.micros_since(events[0].0) as u64);
            std::thread::sleep(due.saturating_sub(started.elapsed()));
            self.send(key, value);
        }
    }
}
