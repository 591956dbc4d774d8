//! A helper in another language, which answers each line of JSON with one of its own.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::Value;

use crate::wait;

/// Longer than a driver's own limit on a step, whose failure says more.
const TO_ANSWER: Duration = Duration::from_secs(90);
const TO_CLOSE: Duration = Duration::from_secs(10);

pub struct Driver {
    child: Child,
    lines: Receiver<String>,
}

impl Driver {
    pub fn start(command: &mut Command) -> Self {
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = child.expect("the driver's interpreter");
        let (send, lines) = mpsc::sync_channel(1);
        let stdout = BufReader::new(child.stdout.take().expect("a pipe"));
        std::thread::spawn(move || {
            stdout.lines().map_while(Result::ok).try_for_each(|line| send.send(line))
        });
        Self { child, lines }
    }

    #[track_caller]
    pub fn ask(&self, question: &Value) -> Value {
        let mut stdin = self.child.stdin.as_ref().expect("a pipe");
        writeln!(stdin, "{question}").expect("a running driver");
        self.next_line()
    }

    #[track_caller]
    pub fn next_line(&self) -> Value {
        let line = self.lines.recv_timeout(TO_ANSWER).expect("an answer");
        serde_json::from_str(&line).expect("JSON")
    }
}

/// A driver closes what it drives when its stdin ends.
impl Drop for Driver {
    fn drop(&mut self) {
        self.child.stdin = None;
        wait::at_most(TO_CLOSE, || self.child.try_wait().ok()?);
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
