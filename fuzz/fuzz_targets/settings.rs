//! The config, a typed code, a request to the helper, and a value on its way into a log line.

#![no_main]

use ksd_auth::codes::Code;
use ksd_auth::config::Config;
use ksd_auth::helper::{Request, decode};
use ksd_auth::log::{Line, Priority};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let _ = Config::parse(data, "config.toml".as_ref());
    let _ = Code::parse(data);
    let _ = decode::<Request>(data);
    let line = Line::new(Priority::Info)
        .with("user", &String::from_utf8_lossy(data))
        .text;
    assert!(line.matches('=').count() == 1 && !line.contains(char::is_control));
});
