//! The lab's reading of recorded typings.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    for recording in ksd_lab::input::parse(text).unwrap_or_default() {
        recording.typing();
    }
});
