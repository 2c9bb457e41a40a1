//! Other people's layouts, and `convert`.

mod common;

use std::fs::{self, File};

use common::{HEADER, Lab, simulated};
use ksd_lab::input::{self, parse};

const PACE: &str = "user,session,keyname,timepress,timerelease\n\
                    7,0,shift,0,300\n7,0,t,250,330\n7,1,numpad_9,0,80\n7,1,period,200.5,290\n";

/// The earlier sentence comes last, with its rows swapped, one release before its press, and a
/// quotation mark that is never closed.
const AALTO: &str = "PARTICIPANT_ID\tTEST_SECTION_ID\tSENTENCE\tPRESS_TIME\tRELEASE_TIME\tKEYCODE\n\
                     5\t20\tA, b\t1500000009000\t1500000009080\t65\n\
                     5\t21\t\"Hi\t1500000000200\t1500000000150\t173\n\
                     5\t21\t\"Hi\t1500000000000\t1500000000090\t72\n";

/// An orphan release, a repeat, a button, an empty line, and a last key that stays down.
const EVEMU: &str = "# EVEMU 1.3\nN: Simulated keyboard\n\
                     E: 0.000001 0001 001c 0000\n\
                     E: 1.000000 0004 0004 458756\t# EV_MSC\n\
                     E: 1.000000 0001 001e 0001\nE: 1.250000 0001 001e 0002\n\
                     E: 1.260000 0001 0110 0001\nE: 1.300000 0001 001c 0001\n\
                     E: 1.310500 0001 001e 0000\nE: 1.400000 0001 001c 0000\n\
                     E: 2.000000 0001 001c 0001\nE: 2.100000 0001 001c 0000\n\
                     E: 3.000000 0001 0030 0001\n";

/// Shift repeats, and the space stays down.
const TRIPLES: &str = "[[1,16,0],[1,16,500],\n[1,65,30],[0,16,20],[0,65,25.5],[1,32,100]]";

fn converted(name: &str, text: &str) -> String {
    let table = Lab::with(&[(name, text)]).run(&format!("convert {name}"));
    table.strip_prefix(HEADER).unwrap().to_owned()
}

#[test]
fn each_layout_gives_its_keys_and_times() {
    assert_eq!(
        converted("p.csv", PACE),
        "7,0,0,1,KEY_LEFTSHIFT,0,300\n7,0,0,1,KEY_T,250,330\n\
         7,1,1,1,KEY_KP9,0,80\n7,1,1,1,KEY_DOT,200.5,290\n"
    );
    assert_eq!(
        converted("a.txt", AALTO),
        "5,21,21,1,KEY_H,0,90\n5,21,21,1,KEY_MINUS,200,\n5,20,20,1,KEY_A,0,80\n"
    );
    assert_eq!(
        converted("k.events", EVEMU),
        "k,k,1,1,KEY_A,0,310.5\nk,k,1,1,KEY_ENTER,300,400\nk,k,2,1,KEY_B,0,\n"
    );
    let triples =
        "t,t,1,1,KEY_LEFTSHIFT,0,550\nt,t,1,1,KEY_A,530,575.5\nt,t,1,1,KEY_SPACE,675.5,\n";
    assert_eq!(converted("t.json", TRIPLES), triples);
    let exported = format!("id,username,json_str\n4,t,\"{TRIPLES}\"\n");
    assert_eq!(
        converted("db.csv", &exported),
        triples.replace("t,t,", "t,1,")
    );
}

#[test]
fn each_layout_reads_the_same_however_it_was_saved() {
    let lab = Lab::with(&[]);
    let read = |bytes: &[u8]| {
        fs::write(lab.path("file"), bytes).unwrap();
        input::recordings(&lab.path("file")).unwrap()
    };
    for text in [PACE, AALTO, EVEMU, TRIPLES] {
        let marked = format!("\u{feff}{text}");
        let wide: Vec<_> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let ends = ["\r\n", "\r", "\n\n"].map(|end| text.replace('\n', end).into_bytes());
        for variant in ends.into_iter().chain([marked.into_bytes(), wide]) {
            assert_eq!(read(&variant), read(text.as_bytes()), "{text}");
        }
    }
    let resaved = AALTO.replace("\"Hi", "\"\"\"Hi\"").replace('\t', ";");
    for (plain, variant) in [
        (
            PACE,
            PACE.to_uppercase().replace(',', ";").replace('.', ","),
        ),
        (PACE, PACE.replace("timepress", "Time press")),
        (AALTO, format!("[Draft] sentences\n\n{AALTO}")),
        (AALTO, resaved),
    ] {
        assert_eq!(parse(&variant).unwrap(), parse(plain).unwrap(), "{variant}");
    }
}

#[test]
fn a_fault_is_named_with_its_line() {
    let cmu = "subject,sessionIndex,rep,H.a\ns,1,1,0.1\ns,1,2,0.15\n";
    for (text, cause) in [
        (
            PACE.replace("330", "3"),
            "line 3: timerelease is before timepress",
        ),
        (PACE.replace("period", "dot"), "line 5: keyname is \"dot\""),
        (
            PACE.replace(',', ";").replace("330", "330,5"),
            "line 5: timepress is \"200.5\"",
        ),
        (
            PACE.replace("290", "1234567890123456"),
            "line 5: timerelease",
        ),
        (
            AALTO.replace("1500000000200", "1.5E+12"),
            "line 3: press_time is \"1.5E+12\"",
        ),
        (
            AALTO.replace("1500000000200", "1500000000.2"),
            "whole milliseconds",
        ),
        (
            EVEMU.replace("1.250000", "0.5"),
            "line 6: the time goes back",
        ),
        (EVEMU.replace("001e 0002", "001e"), "line 6: an event needs"),
        (
            EVEMU.replace("0001 0110", "0000 0003"),
            "line 7: the kernel dropped",
        ),
        (
            TRIPLES.replace("0,16,20", "0,16,-20"),
            "goes back by 20 ms at line 2",
        ),
        (
            TRIPLES.replace("0,16,20", "0,16"),
            "has 2 numbers at line 2",
        ),
        (
            TRIPLES.replace("0,16,20", "2,16,20"),
            "starts with 2 at line 2",
        ),
        ("[]".to_owned(), "no key is pressed"),
        (format!("{cmu}Total,2,3,0.25\n"), "last row holds the sums"),
    ] {
        let message = format!("{:#}", parse(&text).unwrap_err());
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_long_file_reads_the_same_bare_or_quoted_and_its_first_fault_is_the_one_named() {
    let rows = (2..30_000).map(|line| format!("é,1,{line},0.{line}\r\n"));
    let bare = "subject,sessionIndex,rep,H.a\r\n".to_owned() + &rows.collect::<String>();
    let quoted = bare.replace('é', "\"é\"");
    assert!(parse(&bare).unwrap() == parse(&quoted).unwrap());
    for text in [bare, quoted] {
        let faulty = text.replace("0.14321", "x").replace("0.29000", "y");
        assert!(
            parse(&faulty)
                .unwrap_err()
                .to_string()
                .starts_with("line 14321: ")
        );
    }
}

#[test]
fn latin_1_is_refused_in_a_name_and_harmless_elsewhere() {
    let lab = Lab::with(&[]);
    let latin_1 = |text: String| Vec::from_iter(text.chars().map(|c| c as u8));
    fs::write(lab.path("a"), latin_1(AALTO.replace("A, b", "café"))).unwrap();
    fs::write(lab.path("p"), latin_1(PACE.replace("7,1", "é,1"))).unwrap();
    assert!(lab.run("convert a").ends_with(&converted("a", AALTO)));
    let message = lab.error("convert p");
    assert!(
        message.contains("line 4: user") && message.contains("UTF-8"),
        "{message}"
    );
}

#[test]
fn a_folder_is_its_aalto_files_by_participant() {
    let tenth = AALTO.replace("\n5\t", "\n10\t");
    let lab = Lab::with(&[
        ("10_keystrokes.txt", &tenth),
        ("5_keystrokes.txt", AALTO),
        ("readme.txt", "no"),
    ]);
    let subjects = input::dataset(&lab.path("")).unwrap().subjects;
    assert_eq!(
        Vec::from_iter(subjects.iter().map(|s| &s.name)),
        ["5", "10"]
    );
    assert!(Lab::with(&[]).error("convert .").contains("no Aalto file"));
}

#[test]
fn a_file_over_the_limit_is_refused_unread() {
    let lab = Lab::with(&[]);
    File::create(lab.path("huge"))
        .unwrap()
        .set_len((1 << 30) + 1)
        .unwrap();
    assert!(lab.error("convert huge").contains("limit of 1 GiB"));
}

#[test]
fn a_name_is_never_a_formula_and_comes_back_as_it_was() {
    let lab = Lab::with(&[("t.json", TRIPLES)]);
    for name in ["=1+1", "'=1+1", "@x", "-inf", "-5", "'s", "a,\"b\"", "<b>é"] {
        let table = lab.run(&format!("convert t.json --subject={name}"));
        let row = table.lines().nth(1).unwrap();
        assert!(name == "-5" || !row.starts_with(['=', '@', '-']), "{row}");
        assert_eq!(parse(&table).unwrap()[0].subject, name);
    }
}

#[test]
fn convert_loses_nothing() {
    let own = simulated(2, 2, 2);
    let lab = Lab::with(&[("own.csv", &own), ("out.csv", "precious")]);
    let out = || fs::read_to_string(lab.path("out.csv")).unwrap();
    assert!(lab.error("convert own.csv -o out.csv").contains("--force"));
    assert!(
        lab.error("convert own.csv own.csv -o out.csv --force")
            .contains("become one")
    );
    assert!(
        lab.error("convert own.csv --subject x")
            .contains("become one")
    );
    assert_eq!(out(), "precious");
    assert_eq!(
        lab.run("convert own.csv --check"),
        "own.csv: 2 subjects, 8 typings, 72 keystrokes\n"
    );
    lab.run("convert own.csv -o out.csv --force");
    assert_eq!(parse(&out()).unwrap(), parse(&own).unwrap());
}

#[test]
fn the_published_files_are_read_whole() {
    let Some(lab) = Lab::with_public_data() else {
        return;
    };
    for (name, subjects, typings, keystrokes) in [
        ("pace-keypad.csv", 30, 600, 6_600),
        ("pace-fixed-text.csv", 60, 240, 24_000),
        ("pace-free-text.csv", 55, 330, 165_000),
        ("aalto", 150, 2_250, 110_986),
        ("evemu/logitech-k400.events", 1, 1, 2),
        ("evemu/thinkpad-compact.events", 1, 1, 2),
    ] {
        let dataset = input::dataset(&lab.path("DATA").join(name)).unwrap();
        let all: Vec<_> = dataset.subjects.iter().flat_map(|s| &s.genuine).collect();
        let strokes = all.iter().map(|typing| typing.keystrokes.len()).sum();
        assert_eq!(
            (dataset.subjects.len(), all.len(), strokes),
            (subjects, typings, keystrokes),
            "{name}"
        );
    }
}
