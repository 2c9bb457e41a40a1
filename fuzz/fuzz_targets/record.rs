//! The files of a record, with a right checksum so that what lies behind it is reached, and then
//! a login against whatever they hold.

#![no_main]

use std::path::Path;

use ksd_auth::codes::{Code, Codes};
use ksd_auth::envelope::{decode, encode};
use ksd_auth::export::Export;
use ksd_auth::record::Record;
use ksd_auth::seal::Sealed;
use ksd_rhythm::decision::Account;
use ksd_rhythm::strikes::SittingId;
use ksd_rhythm::{Attempt, Profile, Sample, Sitting, Standing, UnixTime};

const NOW: UnixTime = UnixTime(1_800_000_000);

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let path = Path::new("file");
    let framed = |kind: u8| {
        let body = [b"ksd", &[kind, 1, 0][..], &[0; 8], data].concat();
        [&body[..], &crc32fast::hash(&body).to_le_bytes()].concat()
    };
    let _ = decode::<Record>(data, path);
    let _ = decode::<Sealed>(&framed(b'p'), path);
    let _ = decode::<Export>(&framed(b'x'), path);
    if let Ok((record, _)) = decode::<Record>(&framed(b'r'), path) {
        assert!(decode::<Record>(&encode(&record, 1).unwrap(), path).is_ok());
    }
    if let Ok((mut codes, _)) = decode::<Codes>(&framed(b'c'), path) {
        codes.redeem(&Code::parse(b"123456").unwrap(), NOW);
    }
    if let Ok((mut standing, mut profile, sample)) =
        postcard::from_bytes::<(Standing, Profile, Sample)>(data)
    {
        let mut account = Account {
            standing: &mut standing,
            profile: &mut profile,
            default_threshold: 1.0,
            now: NOW,
        };
        let mut sitting = Sitting::new(SittingId(0));
        sitting.decide(&mut account, Attempt::Typed(sample));
        sitting.vouch(&mut account);
    }
});
