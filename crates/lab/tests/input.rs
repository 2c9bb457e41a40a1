//! Files as people save them, and files that are wrong.

mod common;

use common::{HEADER, simulated};
use ksd_lab::input::parse;
use ksd_rhythm::{Key, Micros};

const CMU: &str = "subject,sessionIndex,rep,H.period,DD.period.five,UD.period.five,H.five,\
    DD.five.Shift.r,UD.five.Shift.r,H.Shift.r,DD.Shift.r.Return,UD.Shift.r.Return,H.Return\n\
    s1,1,1,0.1,0.25,0.15,0.09,0.05,-0.04,0.08,0.3,0.22,0.07\n";

fn error(text: &str) -> String {
    parse(text).unwrap_err().to_string()
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let plain = simulated(2, 2, 2);
    let (header, rows) = plain.split_once('\n').unwrap();
    let variants = [
        format!("\u{feff}{plain}"),
        plain.replace('\n', "\r\n"),
        plain.replace(',', ";").replace('.', ","),
        plain.replace(',', "\t"),
        plain.replace(',', " , "),
        plain.replace('\n', ",,\n"),
        plain.replace('\n', "\n\n,,,,,,\n"),
        plain
            .replace("KEY_ENTER", "key_enter")
            .replace(",1,KEY", ",TRUE,KEY"),
        format!("{}\n{rows}", header.to_uppercase()),
        format!("Typing study; week 1, all subjects\n\n{plain}"),
    ];
    for variant in variants {
        assert_eq!(
            parse(&variant).unwrap(),
            parse(&plain).unwrap(),
            "{variant}"
        );
    }
}

#[test]
fn session_genuine_key_and_a_release_may_be_left_out() {
    let typings = parse("up_ms,down_ms,sample,subject\n95,0,1,a\n,120.5,1,a\n").unwrap();
    assert!(typings.len() == 1 && typings[0].genuine);
    let last = typings[0].keystrokes[1];
    assert_eq!(
        (last.key, last.down, last.up),
        (Key::UNKNOWN, Micros(120_500), None)
    );
}

#[test]
fn the_rows_of_a_typing_need_not_stand_together() {
    let typings = parse("subject,sample,down_ms,up_ms\na,1,0,9\nb,1,0,9\na,1,20,29\n").unwrap();
    let lengths: Vec<_> = typings.iter().map(|t| t.keystrokes.len()).collect();
    assert_eq!(lengths, [2, 1]);
}

#[test]
fn the_cmu_layout_gives_keys_and_times() {
    let same = "s1,1,1,1,KEY_DOT,0,100\ns1,1,1,1,KEY_5,250,340\n\
                s1,1,1,1,KEY_R,300,380\ns1,1,1,1,KEY_ENTER,600,670\n";
    assert_eq!(
        parse(CMU).unwrap(),
        parse(&format!("{HEADER}{same}")).unwrap()
    );
    assert!(error(&CMU.replace("0.09", "-0.09")).starts_with("line 2: h.five"));
    for misplaced in [
        CMU.replace("H.five", "H.six"),
        CMU.replace("H.Return", "note"),
    ] {
        assert!(error(&misplaced).contains("is out of place"));
    }
}

#[test]
fn a_bad_row_is_named_by_its_line_and_cause() {
    for (row, cause) in [
        ("a,1,1,1,,soon,200", "down_ms is \"soon\""),
        ("a,1,1,1,,100,NaN", "up_ms is \"NaN\""),
        ("a,1,1,1,,100,5,200,5", "9 cells, where the header has 7"),
        ("a,1,1,1,,100", "6 cells"),
        ("a,1,1,1,,100,90", "up_ms is before down_ms"),
        ("a,1,1,1,,5,90", "press order"),
        ("a,1,1,0,,100,200", "genuine changes"),
        ("a,1,1,2,,100,200", "not 1 or 0"),
        ("a,1,1,1,Q,100,200", "evdev name"),
        (",1,1,1,,100,200", "subject is empty"),
    ] {
        for line_end in ["\n", "\r\n"] {
            let text = format!("{HEADER}a,1,1,1,,10,90\n\n{row}\n");
            let message = error(&text.replace('\n', line_end));
            assert!(
                message.starts_with("line 4: ") && message.contains(cause),
                "{message}"
            );
        }
    }
}

#[test]
fn a_bad_header_says_what_is_expected() {
    assert_eq!(
        error("subject,sample,down_ms,up\n"),
        "line 1: the header of a typing CSV lacks up_ms"
    );
    assert!(error("").contains("subject, sample, down_ms, up_ms"));
    assert!(error(HEADER).contains("no typings"));
    assert!(error(&HEADER.replace("key", "UP_MS")).contains("two columns named up_ms"));
}
