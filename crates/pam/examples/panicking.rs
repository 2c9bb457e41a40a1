//! For tests: the module with a body that always panics. The one that ships has no such switch.

#![allow(dead_code)]

#[path = "../src/arguments.rs"]
mod arguments;
#[path = "../src/entry.rs"]
mod entry;
#[path = "../src/handle.rs"]
mod handle;
#[path = "../src/outcome.rs"]
mod outcome;

fn authenticate(_: &mut handle::Pam, _: &arguments::Arguments) -> ksd_auth::Outcome {
    panic!("on purpose");
}
