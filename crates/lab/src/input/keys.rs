//! What evdev, browsers and the Pace sets each call a key.

use std::collections::HashMap;
use std::sync::LazyLock;

use evdev::KeyCode;
use ksd_rhythm::Key;

/// The kernel's `KEY_CNT`.
const EVDEV_CODES: u16 = 0x300;

/// Its evdev name without `KEY_`, a browser's `keyCode` and `code`, and Pace's name. Where two rows
/// share a value, the first is the usual one. Letters, digits and function keys follow a rule.
const IRREGULAR: [(&str, u16, &str, &str); 50] = [
    ("SPACE", 32, "Space", "space"),
    ("BACKSPACE", 8, "Backspace", "backspace"),
    ("TAB", 9, "Tab", "tab"),
    ("ENTER", 13, "Enter", "enter"),
    ("KPENTER", 13, "NumpadEnter", "numpad_enter"),
    ("LEFTSHIFT", 16, "ShiftLeft", "shift"),
    ("RIGHTSHIFT", 16, "ShiftRight", "shift"),
    ("LEFTCTRL", 17, "ControlLeft", "ctrl"),
    ("RIGHTCTRL", 17, "ControlRight", "ctrl"),
    ("LEFTALT", 18, "AltLeft", "alt"),
    ("RIGHTALT", 18, "AltRight", "alt"),
    ("PAUSE", 19, "Pause", "pause"),
    ("CAPSLOCK", 20, "CapsLock", "caps_lock"),
    ("ESC", 27, "Escape", "escape"),
    ("PAGEUP", 33, "PageUp", "page_up"),
    ("PAGEDOWN", 34, "PageDown", "page_down"),
    ("END", 35, "End", "end"),
    ("HOME", 36, "Home", "home"),
    ("LEFT", 37, "ArrowLeft", "left"),
    ("UP", 38, "ArrowUp", "up"),
    ("RIGHT", 39, "ArrowRight", "right"),
    ("DOWN", 40, "ArrowDown", "down"),
    ("INSERT", 45, "Insert", "insert"),
    ("DELETE", 46, "Delete", "delete"),
    ("LEFTMETA", 91, "MetaLeft", "windows"),
    ("RIGHTMETA", 92, "MetaRight", "command"),
    ("COMPOSE", 93, "ContextMenu", "menu"),
    ("KPASTERISK", 106, "NumpadMultiply", "numpad_multiply"),
    ("KPPLUS", 107, "NumpadAdd", "numpad_add"),
    ("KPMINUS", 109, "NumpadSubtract", "numpad_subtract"),
    ("KPDOT", 110, "NumpadDecimal", "numpad_decimal"),
    ("KPSLASH", 111, "NumpadDivide", "numpad_divide"),
    ("NUMLOCK", 144, "NumLock", "num_lock"),
    ("SCROLLLOCK", 145, "ScrollLock", "scroll_lock"),
    ("SEMICOLON", 186, "Semicolon", "semicolon"),
    ("EQUAL", 187, "Equal", "equals"),
    ("COMMA", 188, "Comma", "comma"),
    ("MINUS", 189, "Minus", "dash"),
    ("DOT", 190, "Period", "period"),
    ("SLASH", 191, "Slash", "slash"),
    ("GRAVE", 192, "Backquote", "back_quote"),
    ("LEFTBRACE", 219, "BracketLeft", "open_bracket"),
    ("BACKSLASH", 220, "Backslash", "back_slash"),
    ("RIGHTBRACE", 221, "BracketRight", "close_bracket"),
    ("APOSTROPHE", 222, "Quote", "quote"),
    ("102ND", 226, "IntlBackslash", "less"),
    // Firefox has numbers of its own for these.
    ("SEMICOLON", 59, "Semicolon", "semicolon"),
    ("EQUAL", 61, "Equal", "equals"),
    ("MINUS", 173, "Minus", "dash"),
    ("LEFTMETA", 224, "MetaLeft", "windows"),
];

static EVDEV: LazyLock<HashMap<String, Key>> = LazyLock::new(|| {
    let named = |key| Some((evdev_name(key)?, key));
    let keys = (1..EVDEV_CODES).map(Key).filter_map(named);
    keys.chain([("KEY_RESERVED".into(), Key::UNKNOWN)])
        .collect()
});

static NAMES: LazyLock<Names> = LazyLock::new(Names::new);

#[derive(Default)]
struct Names {
    by_browser_number: HashMap<u16, Key>,
    by_browser_code: HashMap<String, Key>,
    by_pace_name: HashMap<String, Key>,
    browser_numbers: HashMap<Key, u16>,
}

/// Such as `KEY_A`, in either case.
pub fn from_evdev_name(name: &str) -> Option<Key> {
    let in_any_case = || EVDEV.get(&name.to_uppercase());
    EVDEV.get(name).or_else(in_any_case).copied()
}

pub fn evdev_name(key: Key) -> Option<String> {
    let name = format!("{:?}", KeyCode(key.0));
    (key != Key::UNKNOWN && !name.contains(' ')).then_some(name)
}

/// A `keyCode` follows the letter, so this gives the key that has that letter on a US keyboard.
pub fn from_browser_number(number: u16) -> Key {
    known(NAMES.by_browser_number.get(&number))
}

/// Zero for a key that has none.
pub fn browser_number(key: Key) -> u16 {
    NAMES.browser_numbers.get(&key).copied().unwrap_or(0)
}

/// A `code`, such as `KeyA`, names a place on the keyboard, as evdev does.
pub fn from_browser_code(code: &str) -> Key {
    known(NAMES.by_browser_code.get(code))
}

pub fn from_pace_name(name: &str) -> Option<Key> {
    let in_any_case = || NAMES.by_pace_name.get(&name.to_lowercase());
    NAMES.by_pace_name.get(name).or_else(in_any_case).copied()
}

fn known(key: Option<&Key>) -> Key {
    key.copied().unwrap_or(Key::UNKNOWN)
}

impl Names {
    fn new() -> Self {
        let mut names = Self::default();
        for (evdev, number, code, pace) in IRREGULAR {
            names.add(evdev, number, code, pace);
        }
        for (letter, number) in ('A'..='Z').map(String::from).zip(65..) {
            let (code, pace) = (format!("Key{letter}"), letter.to_lowercase());
            names.add(&letter, number, &code, &pace);
        }
        for n in 0..10 {
            let digit = n.to_string();
            names.add(&digit, 48 + n, &format!("Digit{n}"), &digit);
            let (code, pace) = (format!("Numpad{n}"), format!("numpad_{n}"));
            names.add(&format!("KP{n}"), 96 + n, &code, &pace);
        }
        for n in 1..=12 {
            let name = format!("F{n}");
            names.add(&name, 111 + n, &name, &name.to_lowercase());
        }
        names
    }

    fn add(&mut self, evdev: &str, number: u16, code: &str, pace: &str) {
        let key = EVDEV[&format!("KEY_{evdev}")];
        self.by_browser_number.entry(number).or_insert(key);
        self.by_browser_code.entry(code.into()).or_insert(key);
        self.by_pace_name.entry(pace.into()).or_insert(key);
        self.browser_numbers.entry(key).or_insert(number);
    }
}
