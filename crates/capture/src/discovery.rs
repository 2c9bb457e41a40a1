//! Finds keyboards through sysfs, because merely opening and closing a device takes tens of
//! milliseconds.

use std::fs;
use std::path::{Path, PathBuf};

use ksd_rhythm::key::Role;
use ksd_rhythm::{Key, Keyboard};
use nix::unistd::{AccessFlags, eaccess};

use crate::session::{DEFAULT_SEAT, text_of, value_of};

/// Enough to take in a separate keypad, and to leave out power buttons and remote controls.
const FEWEST_CHARACTER_KEYS: usize = 10;
const MAX_NAME_CHARACTERS: usize = 64;

pub struct FoundKeyboard {
    pub node: PathBuf,
    pub keyboard: Keyboard,
}

pub fn keyboards_of(seat: &str) -> Vec<FoundKeyboard> {
    let keyboards = inputs()
        .into_iter()
        .filter(|input| !is_something_else(input, seat));
    keyboards.filter_map(|input| describe(&input)).collect()
}

/// Whether a sandbox stands between this process and all of the seat's keyboards.
pub fn is_kept_from_keyboards_of(seat: &str) -> bool {
    let keyboards = keyboards_of(seat);
    let is_closed = |found: &FoundKeyboard| eaccess(&found.node, AccessFlags::R_OK).is_err();
    !keyboards.is_empty() && keyboards.iter().all(is_closed)
}

/// The kernel's names, such as `input7`. Unlike a node's, they are never used twice.
pub(crate) fn inputs() -> Vec<String> {
    names_in("/sys/class/input", "input").collect()
}

/// Whether it is known to be no keyboard, or another seat's.
pub(crate) fn is_something_else(input: &str, seat: &str) -> bool {
    let keys = text_of(&format!("/sys/class/input/{input}/capabilities/key"));
    let udev = || text_of(&format!("/run/udev/data/+input:{input}"));
    !keys.is_empty() && character_keys(&keys) < FEWEST_CHARACTER_KEYS
        || value_of(&udev(), "E:ID_SEAT").unwrap_or(DEFAULT_SEAT) != seat
}

/// `None` while the kernel is still setting it up.
pub(crate) fn describe(input: &str) -> Option<FoundKeyboard> {
    let directory = format!("/sys/class/input/{input}");
    let read = |name: &str| text_of(&format!("{directory}/{name}"));
    let id = |name: &str| u16::from_str_radix(&read(name), 16).ok();
    Some(FoundKeyboard {
        node: Path::new("/dev/input").join(names_in(&directory, "event").next()?),
        keyboard: Keyboard {
            bus: id("id/bustype")?,
            vendor: id("id/vendor")?,
            product: id("id/product")?,
            name: read("name").chars().take(MAX_NAME_CHARACTERS).collect(),
        },
    })
}

fn names_in(directory: &str, prefix: &'static str) -> impl Iterator<Item = String> + use<> {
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
