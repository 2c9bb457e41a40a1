//! `ksd-lab record`, on real input devices.

use rig::{Guest, Hand, largest_gap_ms, sh, sh_status};

const PHRASE: &str = "Silver kayak";

#[test]
fn a_recorded_phrase_is_read_back_to_a_millisecond() {
    let guest = Guest::fresh();
    let record =
        format!("/rig/ksd-lab record /tmp/phrase.csv --subject s1 --phrase '{PHRASE}' --typings 3");
    let (status, output) = sh_status(&guest.owner().running(&record));
    assert!(
        status == 1 && output.contains("root or the group `input`"),
        "{output}"
    );

    let mut hand = Hand::simulated(1, PHRASE);
    let typings = [(); 3].map(|()| hand.typing());
    let mut console = guest.as_root(&format!("SUDO_UID=1000 {record}"));
    console
        .awaits("Listening to every keyboard")
        .enters("a slip")
        .awaits("Not kept");
    for (number, typing) in (1..).zip(&typings) {
        console
            .awaits(&format!("[listening {number}/3]"))
            .plays(typing.clone());
    }
    assert_eq!(console.awaits("Stopped listening").status(), 0);

    assert_eq!(sh("stat -c %U:%a /tmp/phrase.csv"), "owner:600\n");
    let recorded = ksd_lab::input::recordings("/tmp/phrase.csv".as_ref()).unwrap();
    assert_eq!(recorded.len(), typings.len());
    for (recorded, typed) in recorded.iter().zip(&typings) {
        assert!(largest_gap_ms(&recorded.typing(), &typed.typing()) <= 1.0);
    }
}
