//! One try by the simulated typist SEED against the record under ROOT, once a line arrives.
//! It is there to be killed.

use ksd_auth::Places;
use rig::{Hand, PASSWORD, typed_try};

fn main() {
    let [_, root, seed, skipped] = &std::env::args().collect::<Vec<_>>()[..] else {
        panic!("usage: typed-try ROOT SEED TYPINGS_TO_SKIP");
    };
    let mut hand = Hand::simulated(seed.parse().unwrap(), PASSWORD);
    let script = std::iter::repeat_with(|| hand.typing())
        .nth(skipped.parse().unwrap())
        .unwrap();
    std::io::stdin().read_line(&mut String::new()).unwrap();
    typed_try(&Places::under(root.as_ref()), PASSWORD, &script);
}
