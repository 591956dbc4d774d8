//! The web panel, and requests to it by hand.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::{Home, Process, Run, wait};

/// A running `vox panel`.
pub struct Panel {
    pub url: String,
    pub process: Process,
}

impl Panel {
    /// On a free port, so that tests do not contend for the usual one.
    #[track_caller]
    pub fn start(home: &Home, folder: &Path) -> Self {
        Self::start_with(home, folder, &["--no-open", "--port", "0"])
    }

    #[track_caller]
    pub fn start_with(home: &Home, folder: &Path, flags: &[&str]) -> Self {
        let mut process = home.vox(&["--json", "panel"]).args(flags).current_dir(folder).start();
        let line: Value = wait::for_value("the panel's link", || {
            let text = process.stdout_so_far();
            assert!(process.is_running(), "the panel ended: {text}");
            serde_json::from_str(&text).ok()
        });
        Self { url: line["url"].as_str().expect("a link").into(), process }
    }

    pub fn port(&self) -> u16 {
        self.url.split([':', '/']).nth(4).and_then(|port| port.parse().ok()).expect("a port")
    }

    /// Sends a request by hand. A Host among `headers` takes the place of the usual one.
    pub fn request(&self, line: &str, headers: &[&str], body: &str) -> TcpStream {
        let host = format!("Host: 127.0.0.1:{}", self.port());
        let has_host = headers.iter().any(|header| header.starts_with("Host:"));
        let headers = headers.iter().copied().chain((!has_host).then_some(host.as_str()));
        let head = headers.collect::<Vec<_>>().join("\r\n");
        let mut stream = TcpStream::connect(("127.0.0.1", self.port())).expect("the panel");
        let rest = format!("Connection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        // A refusal need not read it all.
        let _ = stream.write_all(format!("{line} HTTP/1.1\r\n{head}\r\n{rest}").as_bytes());
        stream
    }

    /// What a page would be sent, for a minute at most.
    pub fn updates(&self) -> impl Iterator<Item = Value> + use<> {
        let stream = self.request(&format!("GET /{}/updates", self.secret()), &[], "");
        let start = Instant::now();
        let lines = BufReader::new(stream).lines().map_while(Result::ok);
        // Between them are the sizes of the chunks.
        (lines.take_while(move |_| start.elapsed() < Duration::from_secs(60)))
            .filter_map(|line| serde_json::from_str(&line).ok().filter(Value::is_object))
    }

    pub fn secret(&self) -> &str {
        self.url.split('/').nth(3).expect("a secret")
    }
}
