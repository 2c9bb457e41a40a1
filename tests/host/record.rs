//! The files of a record: their format, their size, and what they give away.

use std::path::Path;

use ksd_auth::Fault;
use ksd_auth::codes::Codes;
use ksd_auth::envelope::decode;
use ksd_auth::record::Record;
use ksd_auth::seal::Sealed;
use ksd_rhythm::UnixTime;
use ksd_rhythm::alert::Cause;
use rig::{ACCOUNT, Hand, PASSWORD, Sandbox, Script, seed, sh, stored_profile, typed_try};

fn bytes_of(sandbox: &Sandbox) -> [Vec<u8>; 3] {
    let store = sandbox.store();
    [
        store.path_of::<Record>(),
        store.path_of::<Sealed>(),
        store.path_of::<Codes>(),
    ]
    .map(|p| std::fs::read(p).unwrap())
}

#[test]
fn the_files_are_as_large_for_a_short_password_as_for_the_longest_with_everything_full() {
    let sizes = ["abcdef", &"abcdefgh".repeat(8)].map(|password| {
        let sandbox = Sandbox::new();
        let [mut owner, mut other] = [1, 2].map(|seed| Hand::simulated(seed, password));
        let typings: Vec<Script> = (0..300).map(|_| owner.typing()).collect();
        seed(&sandbox.store(), ACCOUNT, password, &typings, false);
        for _ in 0..25 {
            typed_try(&sandbox.places(), password, &other.typing());
        }
        assert!(sandbox.record().candidates >= 20);
        bytes_of(&sandbox).map(|bytes| bytes.len())
    });
    assert_eq!(sizes[0][1..], sizes[1][1..]);
    assert!(sizes[1].iter().sum::<usize>() <= 64 * 1024, "{sizes:?}");
}

#[test]
fn any_flipped_bit_or_cut_is_found_and_never_taken_for_a_new_password() {
    let mut sandbox = Sandbox::new();
    sandbox.enrol(true);
    let path = Path::new("file");
    type Decoder = fn(&[u8], &Path) -> Option<Fault>;
    let decoders: [Decoder; 3] = [
        |bytes, path| decode::<Record>(bytes, path).err(),
        |bytes, path| decode::<Sealed>(bytes, path).err(),
        |bytes, path| decode::<Codes>(bytes, path).err(),
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    for (kind, bytes) in bytes_of(&sandbox).iter().enumerate() {
        for (other_kind, decode) in decoders.iter().enumerate() {
            assert_eq!(decode(bytes, path).is_none(), kind == other_kind);
        }
        for round in 0..3000 {
            let mut spoilt = bytes.clone();
            let place = if round < 32 {
                round / 2
            } else {
                rng.usize(..bytes.len())
            };
            match round % 2 {
                0 => spoilt[place] ^= 1 << rng.u8(..8),
                _ => spoilt.truncate(place),
            }
            assert!(
                matches!(decoders[kind](&spoilt, path), Some(Fault::Corrupt { .. })),
                "{kind} {place}"
            );
        }
    }
}

#[test]
fn the_profile_shows_no_structure_and_is_sealed_afresh_each_time() {
    let mut sandbox = Sandbox::new();
    sandbox.enrol(false);
    let [_, before, _] = bytes_of(&sandbox);
    let script = sandbox.owner.typing();
    typed_try(&sandbox.places(), PASSWORD, &script);
    let [_, after, _] = bytes_of(&sandbox);
    let unchanged = before.iter().zip(&after).filter(|(a, b)| a == b).count();
    let zeros = after.iter().filter(|byte| **byte == 0).count();
    assert!(
        unchanged.max(zeros) < after.len() / 128,
        "{unchanged} {zeros}"
    );
}

/// These files were written by the first release, from simulated typing. They are never to change.
#[test]
fn a_record_of_format_1_opens_whole() {
    let sandbox = Sandbox::new();
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/format-1");
    let directory = sandbox.store().path_of::<Record>().with_file_name("");
    let (fixture, directory) = (fixture.display(), directory.display());
    sh(&format!(
        "umask 077; mkdir -p '{directory}'; cd '{fixture}'; cp standing profile codes '{directory}'"
    ));

    let record = sandbox.record();
    let standing = &record.standing;
    assert_eq!(
        (record.name.as_str(), standing.enforced, standing.threshold),
        (ACCOUNT, true, Some(1.25))
    );
    assert_eq!(
        (standing.strikes.count(), standing.strikes.evidence().len()),
        (2, 2)
    );
    assert_eq!(
        (standing.scores.len(), standing.maturity.is_reached()),
        (45, true)
    );
    assert_eq!(standing.pause, Some((UnixTime(100), UnixTime(200))));
    assert_eq!(record.alerts()[0].cause, Cause::AnotherTypist);

    let profile = stored_profile(&sandbox.store(), PASSWORD);
    let histories = profile
        .keyboards()
        .iter()
        .map(|(k, h)| (k.name.as_str(), h.entries().len()));
    assert_eq!(
        Vec::from_iter(histories),
        [("Laptop keyboard", 40), ("Dock", 1)]
    );
    assert_eq!(
        (profile.candidates(), profile.spellings.known().len()),
        (3, 1)
    );
    let last = &profile.keyboards()[0].1.entries()[39].typing;
    let holds = last.positions().iter().filter_map(|p| p.dwell.seconds());
    assert_eq!((holds.sum::<f32>() * 1e4).round(), 14189.0);

    let codes: Codes = sandbox.store().require().unwrap();
    assert_eq!(
        (codes.phone_secret().as_str(), codes.recovery_codes_left()),
        ("KEOS4T6C6KQITTDRIBOWY5BOVXJMTZLR", 9)
    );
    assert!(!sandbox.authenticates(&[PASSWORD, "jc65-c943-sn42"]));
    assert!(sandbox.authenticates(&[PASSWORD, "1pcn-dsnb-6kyd"]));

    sandbox.admin_json("remove nobody");
    sandbox.admin_json(&format!("import nobody {fixture}/export"));
    assert_eq!(
        stored_profile(&sandbox.store(), PASSWORD).keyboards().len(),
        2
    );
}
