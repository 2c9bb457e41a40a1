//! Typing as people really do it, from key events to the positions of the password.

use ksd_rhythm::recording::{Action, KeyEvent, awaits_release};
use ksd_rhythm::spelling::Spellings;
use ksd_rhythm::{Key, Keyboard, Micros, Recording, Sample};

const QWERTY: [(&str, u16); 5] = [
    ("1234567890-=", 2),
    ("qwertyuiop[]", 16),
    ("asdfghjkl;'`", 30),
    ("zxcvbnm,./", 44),
    (" ", 57),
];
const CTRL: u16 = 29;
const SHIFT: u16 = 42;
const CAPS_LOCK: u16 = 58;
const ALT_GR: u16 = 100;
const LEFT: u16 = 105;

/// A hand that presses a key every 200 ms and holds it for 80.
#[derive(Clone, Default)]
struct Hand {
    events: Vec<KeyEvent>,
    millis: i64,
    keyboard: u8,
}

impl Hand {
    fn event(mut self, code: u16, action: Action, offset: i64) -> Self {
        self.events.push(KeyEvent {
            keyboard: self.keyboard,
            key: Key(code),
            action,
            at: Micros((self.millis + offset) * 1000),
        });
        self
    }

    fn waits(mut self, millis: i64) -> Self {
        self.millis += millis;
        self
    }

    fn taps(self, code: u16) -> Self {
        let pressed = self.event(code, Action::Press, 0);
        pressed.event(code, Action::Release, 80).waits(200)
    }

    /// The keys that give `text` on a US keyboard, with `<` for Backspace.
    fn types(self, text: &str) -> Self {
        text.chars().fold(self, |hand, c| hand.taps(code_of(c)))
    }

    fn with(self, modifier: u16, text: &str) -> Self {
        let held = self.event(modifier, Action::Press, -50).types(text);
        held.event(modifier, Action::Release, -100)
    }

    fn holds(self, key: char, repeats: i64) -> Self {
        let code = code_of(key);
        let pressed = self.event(code, Action::Press, 0).waits(250);
        let repeat = |hand: Self, _| hand.event(code, Action::Repeat, 0).waits(33);
        let held = (0..repeats).fold(pressed, repeat);
        held.event(code, Action::Release, 0).waits(100)
    }

    fn enters(self) -> Recording {
        let ended = Micros(self.millis * 1000 + 2000);
        let mut events = self.event(Key::ENTER.0, Action::Press, 0).events;
        events.sort_by_key(|event| event.at);
        let named = |name: &str| Keyboard {
            name: name.into(),
            ..Keyboard::default()
        };
        Recording {
            keyboards: vec![named("laptop"), named("dock")],
            events,
            ended,
        }
    }
}

fn code_of(character: char) -> u16 {
    let place = |(row, first): &(&str, u16)| Some(first + row.find(character)? as u16);
    QWERTY.iter().find_map(place).unwrap_or(Key::BACKSPACE.0)
}

fn hand() -> Hand {
    Hand::default()
}

fn knowing(password: &str, typed: Hand) -> Spellings {
    let mut spellings = Spellings::default();
    assert!(
        typed
            .enters()
            .sample(password.as_bytes(), &mut spellings)
            .is_some()
    );
    spellings
}

/// A character for each position: `=` is whole, `|` lacks the time from the key before, `h` lacks
/// its hold (as Enter always does), `.` has only its key, and `_` was not seen.
fn shape(sample: Option<Sample>) -> String {
    let Some(sample) = sample else {
        return "not seen".into();
    };
    let positions = sample.typing.positions().iter();
    positions
        .map(|p| match (p.dwell.seconds(), p.down_down.seconds()) {
            _ if p.key == Key::UNKNOWN => '_',
            (Some(_), Some(_)) => '=',
            (Some(_), None) => '|',
            (None, Some(_)) => 'h',
            (None, None) => '.',
        })
        .collect()
}

fn first_time(password: &str, typed: Hand) -> String {
    shape(
        typed
            .enters()
            .sample(password.as_bytes(), &mut Spellings::default()),
    )
}

/// For a password that is typed as it reads.
fn later(password: &str, typed: Hand) -> String {
    let mut spellings = knowing(password, hand().types(password));
    shape(typed.enters().sample(password.as_bytes(), &mut spellings))
}

#[test]
fn shift_caps_lock_and_altgr_take_no_position_and_break_no_flow() {
    let typed = hand()
        .with(SHIFT, "p")
        .types("as")
        .taps(CAPS_LOCK)
        .types("sw");
    let typed = typed.taps(CAPS_LOCK).with(ALT_GR, "q").types("rd");
    assert_eq!(first_time("PasSW@rd", typed), "|=======h");
}

#[test]
fn a_corrected_typo_costs_one_interval() {
    for shape in [first_time, later] {
        assert_eq!(shape("password", hand().types("pasdx<<sword")), "|==|====h");
        assert_eq!(shape("password", hand().types("passwordd<")), "|=======.");
        assert_eq!(
            shape("password", hand().types("<<pq<asswp<ord")),
            "||===|==h"
        );
    }
}

#[test]
fn ctrl_u_starts_the_line_again_on_whichever_key_it_is() {
    for u in ["u", "f"] {
        let typed = hand().types("pasd").with(CTRL, u).types("password");
        assert_eq!(first_time("password", typed), "|=======h");
    }
}

#[test]
fn a_held_backspace_erases_as_much_as_the_password_shows() {
    for kernel_repeats in [0, 2, 3, 40] {
        let typed = hand()
            .types("passqqqq")
            .holds('<', kernel_repeats)
            .types("word");
        assert_eq!(later("password", typed), "|===|===h");
    }
}

#[test]
fn caps_lock_may_be_a_backspace() {
    let typed = hand().types("pasd").taps(CAPS_LOCK).types("sword");
    assert_eq!(later("password", typed), "|==|====h");
}

#[test]
fn a_held_key_counts_as_often_as_the_password_has_it() {
    let typed = || hand().types("pa").holds('s', 2).types("word");
    assert_eq!(first_time("passsword", typed()), "|==..|===h");
    assert_eq!(first_time("password", typed()), "|==.|===h");
    assert_eq!(first_time("pasword", typed()), "|======h");
}

#[test]
fn a_pause_costs_one_interval() {
    let typed = hand().types("pass").waits(60_000).types("word");
    assert_eq!(first_time("password", typed), "|===|===h");
}

#[test]
fn dead_keys_join_their_letters() {
    // On a German keyboard: the acute accent is on `=`, and the circumflex on the backtick.
    let typed = || hand().types("caf=e` ;l");
    assert_eq!(first_time("café^öl", typed()), "|======h");
    let mut spellings = knowing("café^öl", typed());
    let corrected = hand().types("caf=a<=e` ;l").enters();
    assert_eq!(
        shape(corrected.sample("café^öl".as_bytes(), &mut spellings)),
        "|==|===h"
    );
}

#[test]
fn any_layout_and_any_encoding_fit() {
    assert_eq!(
        first_time("пароль12", hand().types("gfhjkm12")),
        "|=======h"
    );
    assert_eq!(
        first_time("password", hand().types("ra;;,soh")),
        "|=======h"
    );
    let latin1 = hand().types("sch;n123").enters();
    assert_eq!(
        shape(latin1.sample(b"sch\xf6n123", &mut Spellings::default())),
        "|=======h"
    );
}

#[test]
fn digits_may_move_between_the_keypad_and_the_top_row() {
    let keypad = || hand().types("pass").taps(79).taps(80).taps(81).taps(74);
    assert_eq!(later("pass123-", keypad()), "|=======h");
    let top_row = hand().types("pass123-").enters();
    let mut spellings = knowing("pass123-", keypad());
    assert_eq!(
        shape(top_row.sample(b"pass123-", &mut spellings)),
        "|=======h"
    );
    assert_eq!(first_time("pass124-", keypad()), "not seen");
}

#[test]
fn type_ahead_leaves_the_first_positions_empty() {
    assert_eq!(later("passphrase", hand().types("sphrase")), "___|======h");
    assert_eq!(
        later("passphrase", hand().types("sphx<rase")),
        "___|==|===h"
    );
    assert_eq!(later("passphrase", hand().types("phrase")), "not seen");
    assert_eq!(
        first_time("passphrase", hand().types("sphrase")),
        "not seen"
    );
}

#[test]
fn earlier_lines_and_other_windows_are_left_out() {
    let typed = hand()
        .event(Key::ENTER.0, Action::Release, 0)
        .types("wrong")
        .taps(Key::ENTER.0);
    assert_eq!(
        first_time("password", typed.waits(2000).types("password")),
        "|=======h"
    );
    assert_eq!(
        later("password", hand().types("an email password")),
        "|=======h"
    );
}

#[test]
fn an_edit_with_the_cursor_is_not_taken_for_the_password() {
    assert_eq!(
        later(
            "password",
            hand().types("passwrd").taps(LEFT).taps(LEFT).types("o")
        ),
        "not seen"
    );
}

#[test]
fn of_a_long_password_the_last_64_characters_count() {
    for length in [64, 200] {
        let password: String = "a long phrase ".chars().cycle().take(length).collect();
        for shape in [first_time, later] {
            let shape = shape(&password, hand().types(&password));
            assert_eq!(shape, format!("|{}h", "=".repeat(63)));
        }
    }
}

#[test]
fn somebody_elses_keys_are_not_the_password() {
    assert_eq!(later("password", hand().types("ls -l /tmp")), "not seen");
    assert_eq!(later("password", hand().types("kittenqz")), "not seen");
    assert_eq!(first_time("password", hand().types("computer")), "not seen");
    assert_eq!(first_time("password", hand().with(CTRL, "v")), "not seen");
    assert_eq!(first_time("", hand()), "not seen");
}

#[test]
fn a_second_layout_counts_from_its_second_sighting() {
    let mut spellings = knowing("password", hand().types("password"));
    let mut typed = |keys| {
        shape(
            hand()
                .types(keys)
                .enters()
                .sample(b"password", &mut spellings),
        )
    };
    assert_eq!(typed("ra;;,soh"), "not seen");
    assert_eq!(typed("ra;;,soh"), "|=======h");
    assert_eq!(typed("password"), "|=======h");
}

#[test]
fn the_enter_must_be_the_one_that_ended_the_prompt() {
    for (lag, seen) in [(-1, false), (900_000, true), (1_100_000, false)] {
        let mut recording = hand().types("password").enters();
        recording.ended = Micros(1_600_000 + lag);
        let sample = recording.sample(b"password", &mut Spellings::default());
        assert_eq!(sample.is_some(), seen, "{lag}");
    }
}

#[test]
fn a_character_still_down_at_enter_is_waited_for() {
    let rolling = hand()
        .types("passwor")
        .event(code_of('d'), Action::Press, 0)
        .waits(50);
    let early = rolling.clone().enters();
    assert!(awaits_release(&early.events, early.ended));
    assert_eq!(first_time("password", rolling.clone()), "|======hh");
    let released = rolling.event(code_of('d'), Action::Release, 40);
    let late = released.clone().enters();
    assert!(!awaits_release(&late.events, late.ended));
    assert_eq!(first_time("password", released), "|=======h");
}

#[test]
fn a_typing_belongs_to_the_keyboard_that_gave_most_of_it() {
    let mut typed = hand().types("pa");
    typed.keyboard = 1;
    let sample = typed
        .types("ssword")
        .enters()
        .sample(b"password", &mut Spellings::default());
    assert_eq!(sample.unwrap().keyboard.name, "dock");
}

#[test]
fn whatever_is_typed_and_erased_every_position_keeps_its_own_key() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let length = rng.usize(1..40);
        let password: String = (0..length).map(|_| rng.lowercase()).collect();
        let mut typed = hand();
        for (index, character) in password.char_indices() {
            let slips = if rng.u8(..8) == 0 { rng.usize(1..4) } else { 0 };
            let slip: String = (0..slips).map(|_| rng.lowercase()).collect();
            typed = typed.types(&slip).types(&"<".repeat(slips));
            if rng.u8(..60) == 0 {
                typed = typed.with(CTRL, "u").types(&password[..index]);
            }
            typed = typed.taps(code_of(character));
        }
        let sample = typed
            .enters()
            .sample(password.as_bytes(), &mut Spellings::default());
        let typing = sample.expect("the typing is seen").typing;
        let expected = password.chars().map(code_of).chain([Key::ENTER.0]);
        assert!(
            typing.positions().iter().map(|p| p.key.0).eq(expected),
            "{password}"
        );
        let mut intervals = typing
            .positions()
            .iter()
            .filter_map(|p| p.down_down.seconds());
        assert!(
            intervals.all(|seconds| (seconds - 0.2).abs() < 1e-4),
            "{password}"
        );
    }
}

#[test]
fn random_events_never_pass_for_a_known_password() {
    let mut rng = fastrand::Rng::with_seed(2);
    let known = knowing("passé^word", hand().types("pass=e` word"));
    for _ in 0..2000 {
        let noise = (0..rng.usize(..200)).fold(hand(), |hand, _| {
            let action = [Action::Press, Action::Repeat, Action::Release][rng.usize(..3)];
            hand.event(rng.u16(..130), action, 0).waits(rng.i64(0..300))
        });
        let sample = noise
            .enters()
            .sample("passé^word".as_bytes(), &mut known.clone());
        assert!(sample.is_none());
    }
}
