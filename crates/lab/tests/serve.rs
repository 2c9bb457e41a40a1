//! What the page's server refuses. `make test-page` tests the page itself.

#![cfg(feature = "serve")]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::process::{Child, Command, Stdio};

const JSON: &str = "Content-Type: application/json";

struct Served {
    server: Child,
    address: String,
}

impl Served {
    fn start() -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ksd-lab"));
        command
            .args(["serve", "--port", "0"])
            .stdout(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
        let address = lines
            .next()
            .unwrap()
            .unwrap()
            .split('/')
            .nth(2)
            .unwrap()
            .to_owned();
        Self { server, address }
    }

    /// `HOST` in a header stands for the server's own address.
    fn send(&self, request: &str, headers: &[&str], body: &str) -> String {
        let headers = headers.join("\r\n").replace("HOST", &self.address);
        let mut stream = TcpStream::connect(&self.address).unwrap();
        let request = format!("{request} HTTP/1.1\r\nConnection: close\r\n{headers}\r\n\r\n{body}");
        stream.write_all(request.as_bytes()).unwrap();
        stream.shutdown(Shutdown::Write).unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        reply
    }

    fn post(&self, path: &str, header: &str, body: &str) -> String {
        let length = format!("Content-Length: {}", body.len());
        self.send(
            &format!("POST {path}"),
            &["Host: HOST", header, &length],
            body,
        )
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        self.server.kill().unwrap();
        self.server.wait().unwrap();
    }
}

#[track_caller]
fn assert_reply(reply: String, status: u16, part: &str) {
    assert!(
        reply.starts_with(&format!("HTTP/1.1 {status} ")) && reply.contains(part),
        "{reply}"
    );
}

#[test]
fn the_page_is_served_on_loopback_under_its_own_names_alone() {
    let served = Served::start();
    let port = served.address.strip_prefix("127.0.0.1:").unwrap();
    let get = |host: &str| served.send("GET /", &[&format!("Host: {host}")], "");
    assert_reply(get("HOST"), 200, "default-src 'none'");
    assert_reply(get(&format!("localhost:{port}")), 200, "real password");
    for host in [&format!("other.invalid:{port}"), "localhost", ""] {
        assert_reply(get(host), 403, "only at");
    }
    assert_reply(
        served.send("GET /../Cargo.toml", &["Host: HOST"], ""),
        404,
        "no such page",
    );
}

#[test]
fn other_origins_and_forms_are_refused() {
    let served = Served::start();
    let from = |origin| served.post("/csv", &format!("{JSON}\r\nOrigin: {origin}"), "[]");
    assert_reply(from("http://HOST"), 200, "subject,session");
    for origin in [
        "http://other.invalid",
        "null",
        "http://127.0.0.1:1",
        "http://HOST.invalid",
    ] {
        assert_reply(from(origin), 403, "other origins");
    }
    assert_reply(
        served.post("/csv", "Content-Type: text/plain", "[]"),
        415,
        "application/json",
    );
}

#[test]
fn a_bad_request_gets_its_cause() {
    let served = Served::start();
    let sized = |header, body| served.send("POST /train", &["Host: HOST", JSON, header], body);
    assert_reply(sized("Content-Length: 9000000", ""), 413, "8 MiB");
    assert_reply(
        sized("Transfer-Encoding: chunked", "0\r\n\r\n"),
        411,
        "length",
    );
    assert_reply(served.post("/train", JSON, "[]"), 400, "two people");
    assert_reply(served.post("/try", JSON, "{}"), 400, "phrase");
    let late = r#"[{"name":"a","events":[{"code":"KeyA","action":"press","ms":1e300}]}]"#;
    assert_reply(served.post("/csv", JSON, late), 400, "out of range");
}
