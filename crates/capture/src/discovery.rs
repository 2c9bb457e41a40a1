//! Finds keyboards through sysfs, because merely opening and closing a device takes tens of
//! milliseconds.

use std::fs;
use std::path::{Path, PathBuf};

use ksd_rhythm::key::Role;
use ksd_rhythm::{Key, Keyboard};

use crate::session::{DEFAULT_SEAT, value_of};

/// Enough to take in a separate keypad, and to leave out power buttons and remote controls.
const FEWEST_CHARACTER_KEYS: usize = 10;
const MAX_NAME_CHARACTERS: usize = 64;

pub struct FoundKeyboard {
    pub node: PathBuf,
    pub keyboard: Keyboard,
    /// The kernel's name, such as `input7`. Unlike the node's, it is never used twice.
    pub(crate) input: String,
}

pub fn keyboards_of(seat: &str) -> Vec<FoundKeyboard> {
    let inputs = inputs().into_iter();
    inputs.filter_map(|input| identify(input, seat)).collect()
}

pub(crate) fn inputs() -> Vec<String> {
    names_in(Path::new("/sys/class/input"), "input").collect()
}

/// `None` for anything but a keyboard of this seat.
pub(crate) fn identify(input: String, seat: &str) -> Option<FoundKeyboard> {
    let directory = Path::new("/sys/class/input").join(&input);
    let read = |name: &str| {
        let bytes = fs::read(directory.join(name)).ok()?;
        Some(String::from_utf8_lossy(&bytes).trim().to_owned())
    };
    let id = |name: &str| u16::from_str_radix(&read(name)?, 16).ok();
    if character_keys(&read("capabilities/key")?) < FEWEST_CHARACTER_KEYS {
        return None;
    }
    let udev = fs::read(format!("/run/udev/data/+input:{input}")).unwrap_or_default();
    if value_of(&String::from_utf8_lossy(&udev), "E:ID_SEAT").unwrap_or(DEFAULT_SEAT) != seat {
        return None;
    }
    Some(FoundKeyboard {
        node: Path::new("/dev/input").join(names_in(&directory, "event").next()?),
        keyboard: Keyboard {
            bus: id("id/bustype")?,
            vendor: id("id/vendor")?,
            product: id("id/product")?,
            name: read("name")?.chars().take(MAX_NAME_CHARACTERS).collect(),
        },
        input,
    })
}

fn names_in(directory: &Path, prefix: &'static str) -> impl Iterator<Item = String> + use<> {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    entries
        .filter_map(|entry| entry.file_name().into_string().ok())
        .filter(move |name| name.starts_with(prefix))
}

/// sysfs writes the bitmap as hexadecimal machine words, the highest first.
fn character_keys(bitmap: &str) -> usize {
    let words = bitmap.split_whitespace().rev();
    let words: Vec<_> = words
        .map(|w| usize::from_str_radix(w, 16).unwrap_or(0))
        .collect();
    let is_present = |code: &u16| {
        let (word, bit) = (
            u32::from(*code) / usize::BITS,
            u32::from(*code) % usize::BITS,
        );
        words
            .get(word as usize)
            .is_some_and(|word| word >> bit & 1 == 1)
    };
    let present = (0..256).filter(is_present);
    present
        .filter(|&code| Key(code).role() == Role::Character)
        .count()
}

#[cfg(all(test, target_pointer_width = "64"))]
mod tests {
    use super::*;

    #[test]
    fn a_laptop_keyboard_has_character_keys_and_a_power_button_or_mouse_has_none() {
        let laptop = "402000000 3803078f800d001 feffffdfffefffff fffffffffffffffe";
        assert!(character_keys(laptop) > 60);
        assert_eq!(character_keys("10000000000000 0"), 0);
        assert_eq!(character_keys("1f0000 0 0 0 0"), 0);
    }
}
