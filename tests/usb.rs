//! Through the real USB and HID drivers, with scan codes, polling and the kernel's auto-repeat.

use std::io::{BufRead, BufReader, Write};
use std::time::{Duration, Instant};

use evdev::{Device, EventSummary, KeyCode};
use ksd_rhythm::{Key, Keystroke, Micros, Typing};
use rig::Shown::*;
use rig::{Guest, Script, largest_gap_ms, sh};

const PASSWORD: &str = "thirty keys over a usb cable 1";

/// QEMU's emulated keyboard, worked through QEMU's monitor on the second serial port.
struct UsbKeyboard(std::fs::File);

impl UsbKeyboard {
    fn connect() -> Self {
        sh("stty -F /dev/ttyS1 raw -echo 115200");
        let mut port = std::fs::File::options()
            .read(true)
            .write(true)
            .open("/dev/ttyS1")
            .unwrap();
        // Until stty turned it off, the port may have echoed half of the monitor's greeting back.
        // A control character resets the monitor's parser.
        port.write_all(b"\x1b\n{\"execute\":\"qmp_capabilities\"}\n")
            .unwrap();
        let mut replies = BufReader::new(port.try_clone().unwrap()).lines();
        let (accept, accepted) = std::sync::mpsc::channel();
        std::thread::spawn(move || {
            let _ = accept.send(replies.any(|line| line.is_ok_and(|l| l.contains("\"return\""))));
            replies.count()
        });
        let is_ready = accepted.recv_timeout(Duration::from_secs(30));
        assert_eq!(is_ready, Ok(true), "QEMU's monitor takes no commands");
        Self(port)
    }

    fn play(&mut self, script: &Script) {
        let started = Instant::now();
        for (at, key, value) in script.events() {
            std::thread::sleep(
                Duration::from_micros(at.0 as u64).saturating_sub(started.elapsed()),
            );
            // For the main block of keys, QEMU's numbers are evdev's.
            let event = serde_json::json!({ "type": "key", "data": { "down": value == 1, "key": { "type": "number", "data": key.0 } } });
            let command = serde_json::json!({ "execute": "input-send-event", "arguments": { "events": [event] } });
            self.0.write_all(format!("{command}\n").as_bytes()).unwrap();
        }
    }
}

/// What a second reader of the same device saw, up to Enter's release.
fn witness(mut device: Device) -> Typing {
    let mut strokes: Vec<Keystroke> = Vec::new();
    loop {
        for event in device.fetch_events().unwrap() {
            let at = Micros(
                event
                    .timestamp()
                    .duration_since(std::time::UNIX_EPOCH)
                    .unwrap()
                    .as_micros() as i64,
            );
            match event.destructure() {
                EventSummary::Key(_, KeyCode::KEY_ENTER, 0) => {
                    return Typing::from_keystrokes(&strokes);
                }
                EventSummary::Key(_, key, 1) => strokes.push(Keystroke {
                    key: Key(key.0),
                    down: at,
                    up: None,
                }),
                EventSummary::Key(_, key, 0) => {
                    strokes.iter_mut().rfind(|s| s.key.0 == key.0).unwrap().up = Some(at)
                }
                _ => {}
            }
        }
    }
}

#[test]
fn thirty_characters_on_a_usb_keyboard_are_captured_as_the_kernel_timed_them() {
    let guest = Guest::fresh();
    assert_eq!(PASSWORD.len(), 30);
    let mut owner = guest.user("owner", PASSWORD);
    guest.admin("enroll owner --passive");
    let (_, device) = evdev::enumerate()
        .find(|(_, d)| d.name().unwrap_or("").contains("USB Keyboard"))
        .unwrap();
    let (mut keyboard, mut script) = (UsbKeyboard::connect(), owner.hand.typing());
    // No key may be held into auto-repeat by a busy machine, nor be up when the prompt returns.
    script
        .0
        .iter_mut()
        .for_each(|(stroke, _)| stroke.up = Some(Micros(stroke.down.0 + 40_000)));

    let mut sudo = guest.sudo(&owner);
    sudo.shows();
    let witness = std::thread::spawn(|| witness(device));
    assert_eq!(
        sudo.answers_by(|_| keyboard.play(&script)),
        In,
        "{}",
        sudo.text()
    );
    guest.syslog.has("QEMU USB Keyboard");
    let captured = owner.last_typing();
    let (to_kernel, to_script) = (
        largest_gap_ms(&captured, &witness.join().unwrap()),
        largest_gap_ms(&captured, &script.typing()),
    );
    println!("largest gap: {to_kernel:.2} ms to a second reader, {to_script:.1} ms to the script");
    assert!(to_kernel <= 1.0);
}
