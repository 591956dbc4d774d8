//! The web panel, and a real Chromium on it by way of `tests/panel/driver.mjs`.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::{Home, Process, Run, built, wait};

const TO_CLOSE: Duration = Duration::from_secs(10);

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
        let printed = home.write("panel.out", "");
        let mut command = home.command("sh");
        command.args(["-c", r#"exec "$0" --json panel "$@" >"$HOME/panel.out""#]);
        let mut process = command.arg(built("vox")).args(flags).current_dir(folder).start();
        let line: Value = wait::for_value("the panel's link", || {
            let text = fs_err::read_to_string(&printed).ok()?;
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

/// Selectors are Playwright's, and mean the first visible match. Each step waits for it.
pub struct Browser {
    driver: Child,
    answers: Receiver<String>,
}

impl Browser {
    #[track_caller]
    pub fn open(home: &Home, url: &str) -> Self {
        let tools = std::env::var_os("VOX_TEST_BROWSER_TOOLS");
        let path = std::env::var_os("PATH").unwrap_or_default();
        let mut places = std::env::split_paths(&path).map(|folder| folder.join("chromium"));
        let mut driver = home
            .command("node")
            // A home with agents has a PATH of its own.
            .env("PATH", &path)
            .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../panel/driver.mjs"))
            .arg(places.find(|it| it.exists()).expect("chromium, which tests/run.sh installs"))
            .arg(tools.expect("Playwright, which tests/run.sh installs"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("node is installed");
        let (send, answers) = mpsc::sync_channel(1);
        let stdout = BufReader::new(driver.stdout.take().expect("a pipe"));
        std::thread::spawn(move || {
            stdout.lines().map_while(Result::ok).try_for_each(|line| send.send(line))
        });
        let browser = Self { driver, answers };
        browser.step(&["open", url]);
        browser
    }

    /// One of the driver's steps, and its arguments.
    #[track_caller]
    pub fn step(&self, words: &[&str]) -> Value {
        let mut stdin = self.driver.stdin.as_ref().expect("a pipe");
        writeln!(stdin, "{}", json!(words)).expect("a running driver");
        let answer = self.answers.recv_timeout(Duration::from_secs(90)).expect("an answer");
        let mut answer: Value = serde_json::from_str(&answer).expect("JSON");
        if let Some(error) = answer["error"].as_str() {
            panic!("{words:?} failed: {error}");
        }
        answer["ok"].take()
    }

    #[track_caller]
    pub fn visit(&self, view: &str) {
        self.click(&format!("nav >> text={view}"));
        self.see(&format!("h1:text-is({view:?})"));
    }

    #[track_caller]
    pub fn click(&self, selector: &str) {
        self.step(&["click", selector]);
    }

    /// Presses the button that has just this name.
    #[track_caller]
    pub fn push(&self, name: &str) {
        self.click(&format!("role=button[name={name:?}s]"));
    }

    #[track_caller]
    pub fn fill(&self, selector: &str, text: &str) {
        self.step(&["fill", selector, text]);
    }

    #[track_caller]
    pub fn see(&self, selector: &str) {
        self.step(&["see", selector]);
    }

    /// Waits until nothing visible matches.
    #[track_caller]
    pub fn miss(&self, selector: &str) {
        self.step(&["miss", selector]);
    }

    /// The value of a JavaScript expression, or of the promise that it gives.
    #[track_caller]
    pub fn evaluate(&self, expression: &str) -> Value {
        self.step(&["evaluate", expression])
    }

    /// Asserts that there has been no script error, breach of policy or request to elsewhere.
    #[track_caller]
    pub fn assert_no_complaints(&self) {
        assert_eq!(self.step(&["complaints"]), json!([]));
    }

    /// Asserts that axe-core finds nothing in the present view, and that it fits the window.
    #[track_caller]
    pub fn assert_accessible(&self) {
        let found = self.step(&["audit"]);
        assert_eq!(found, json!([]), "{found:#}");
        let fits = "document.documentElement.scrollWidth <= innerWidth";
        assert_eq!(self.evaluate(fits), true, "the page scrolls sideways");
    }
}

/// The driver closes the browser when its stdin ends, and the browser ends with the driver.
impl Drop for Browser {
    fn drop(&mut self) {
        self.driver.stdin = None;
        wait::at_most(TO_CLOSE, || self.driver.try_wait().ok()?);
        let _ = self.driver.kill();
        let _ = self.driver.wait();
    }
}
