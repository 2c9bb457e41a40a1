//! HTTP on the loopback address, for the page's own origin alone.

use std::io::Read;
use std::net::{Ipv4Addr, TcpListener};
use std::thread;

use anyhow::{Context, Error, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tiny_http::{Header, Method, Request, Response};

use super::{excerpts, trial};

/// Some tens of thousands of keystrokes.
const MAX_BODY_BYTES: usize = 8 << 20;

const JSON: &str = "application/json";
const SCRIPT: &str = "text/javascript; charset=utf-8";

/// A path, its media type and its text.
macro_rules! asset {
    ($name:literal, $media_type:expr) => {
        (
            concat!("/", $name),
            $media_type,
            include_str!(concat!("../../page/assets/", $name)),
        )
    };
}

const ASSETS: [(&str, &str, &str); 9] = [
    asset!("index.html", "text/html; charset=utf-8"),
    asset!("style.css", "text/css; charset=utf-8"),
    asset!("icon.svg", "image/svg+xml"),
    asset!("chart.js", SCRIPT),
    asset!("dom.js", SCRIPT),
    asset!("excerpts.js", SCRIPT),
    asset!("keys.js", SCRIPT),
    asset!("lab.js", SCRIPT),
    asset!("trial.js", SCRIPT),
];

const SAFEGUARDS: [(&str, &str); 4] = [
    (
        "Content-Security-Policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
         connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    ("X-Content-Type-Options", "nosniff"),
    ("Cache-Control", "no-store"),
];

pub struct Server {
    http: tiny_http::Server,
    port: u16,
}

struct Reply {
    status: u16,
    media_type: &'static str,
    body: Vec<u8>,
}

impl Server {
    pub fn bind(port: u16) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .with_context(|| format!("cannot listen on port {port}; choose another with --port"))?;
        let port = listener.local_addr()?.port();
        let http = tiny_http::Server::from_listener(listener, None).map_err(Error::from_boxed)?;
        Ok(Self { http, port })
    }

    pub fn url(&self) -> String {
        format!("http://{}:{}/", Ipv4Addr::LOCALHOST, self.port)
    }

    /// Until the process ends.
    pub fn run(&self) -> Result<()> {
        thread::scope(|scope| {
            loop {
                let mut request = self.http.recv()?;
                // A client that stalls in mid-request holds up nobody else.
                scope.spawn(move || self.answer(&mut request).send(request));
            }
        })
    }

    fn answer(&self, request: &mut Request) -> Reply {
        // Another site can point a name of its own at this address, but cannot borrow ours.
        let Some(host) = header(request, "Host").filter(|host| self.is_called(host)) else {
            return Reply::refusal(403, format!("the page is only at {}", self.url()));
        };
        if header(request, "Origin").is_some_and(|o| o.strip_prefix("http://") != Some(host)) {
            return Reply::refusal(403, "requests from other origins are refused");
        }
        let path = match request.url().split('?').next() {
            Some("/") | None => "/index.html",
            Some(path) => path,
        };
        let asset = ASSETS.iter().find(|(name, ..)| *name == path);
        match (request.method(), path, asset) {
            (Method::Get | Method::Head, _, Some((_, media_type, text))) => Reply {
                status: 200,
                media_type,
                body: Vec::from(*text),
            },
            (Method::Post, "/try", _) => call(request, trial::judge),
            (Method::Post, "/train", _) => call(request, excerpts::train),
            (Method::Post, "/identify", _) => call(request, excerpts::identify),
            (Method::Post, "/csv", _) => call(request, excerpts::csv),
            _ => Reply::refusal(404, "there is no such page"),
        }
    }

    fn is_called(&self, host: &str) -> bool {
        let (name, port) = host.split_once(':').unwrap_or((host, "80"));
        matches!(name, "127.0.0.1" | "localhost") && port.parse() == Ok(self.port)
    }
}

impl Reply {
    fn refusal(status: u16, cause: impl Into<String>) -> Self {
        Self {
            status,
            media_type: "text/plain; charset=utf-8",
            body: cause.into().into_bytes(),
        }
    }

    fn send(self, request: Request) {
        let mut response = Response::from_data(self.body).with_status_code(self.status);
        let headers = SAFEGUARDS
            .into_iter()
            .chain([("Content-Type", self.media_type)]);
        for header in headers.flat_map(|(name, value)| Header::from_bytes(name, value)) {
            response.add_header(header);
        }
        // The browser may have left the page.
        let _ = request.respond(response);
    }
}

fn call<Q: DeserializeOwned, A: Serialize>(
    request: &mut Request,
    work: fn(Q) -> Result<A>,
) -> Reply {
    // No form on another site can send this type.
    if header(request, "Content-Type").is_none_or(|given| !given.starts_with(JSON)) {
        return Reply::refusal(415, format!("the request must be {JSON}"));
    }
    let Some(length) = request.body_length() else {
        return Reply::refusal(411, "the request must give its length");
    };
    if length > MAX_BODY_BYTES {
        let limit = MAX_BODY_BYTES >> 20;
        return Reply::refusal(413, format!("the request is over the limit of {limit} MiB"));
    }
    let mut answer = || {
        let mut body = Vec::new();
        request
            .as_reader()
            .take(length as u64)
            .read_to_end(&mut body)?;
        anyhow::Ok(serde_json::to_vec(&work(serde_json::from_slice(&body)?)?)?)
    };
    match answer() {
        Ok(body) => Reply {
            status: 200,
            media_type: JSON,
            body,
        },
        Err(cause) => Reply::refusal(400, format!("{cause:#}")),
    }
}

fn header<'r>(request: &'r Request, name: &'static str) -> Option<&'r str> {
    let found = request.headers().iter().find(|h| h.field.equiv(name));
    found.map(|header| header.value.as_str())
}
