//! A child that speaks in lines of JSON, and that nothing can leave behind.

use std::process::Stdio;
use std::time::Duration;

use futures::StreamExt;
use serde_json::Value;
use tempfile::TempDir;
use tokio::io::AsyncWriteExt;
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::time::timeout;
use tokio_util::codec::{AnyDelimiterCodec, BytesCodec, FramedRead};
use vox_platform::process::Group;
use vox_runtime::{Fault, Reason};

/// A line may hold an image that it has read.
const LONGEST_LINE: usize = 16 * 1024 * 1024;
const MOST_ERROR_BYTES: usize = 4096;
const GRACE: Duration = Duration::from_secs(1);

pub(super) struct Process {
    pub(super) name: &'static str,
    group: Group,
    child: Child,
    input: ChildStdin,
    output: FramedRead<ChildStdout, AnyDelimiterCodec>,
    stderr: FramedRead<ChildStderr, BytesCodec>,
    /// The start of what it wrote to stderr.
    errors: Vec<u8>,
    folder: TempDir,
}

impl Process {
    /// `folder` is removed when it ends.
    pub(super) fn spawn(
        name: &'static str,
        mut command: Command,
        folder: TempDir,
    ) -> Result<Self, Fault> {
        let failed = |why: &dyn std::fmt::Display| {
            Reason::CallAgentFailed
                .because(format!("{name} did not start ({why}). Run it by hand."))
        };
        let group = Group::clearing(folder.path()).map_err(|error| failed(&error))?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = group.spawn(&mut command).map_err(|error| failed(&error))?;
        let (Some(input), Some(output), Some(stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(failed(&"it has no pipes"));
        };
        let lines = AnyDelimiterCodec::new_with_max_length(vec![b'\n'], Vec::new(), LONGEST_LINE);
        let output = FramedRead::new(output, lines);
        let stderr = FramedRead::new(stderr, BytesCodec::new());
        Ok(Self { name, group, child, input, output, stderr, errors: Vec::new(), folder })
    }

    pub(super) async fn send(&mut self, message: Value) -> Result<(), Fault> {
        match self.input.write_all(format!("{message}\n").as_bytes()).await {
            Ok(()) => Ok(()),
            Err(_) => Err(self.died().await),
        }
    }

    /// Its next line that is JSON. Cancelling loses nothing.
    pub(super) async fn next(&mut self) -> Result<Value, Fault> {
        loop {
            tokio::select! {
                biased;
                line = self.output.next() => match line {
                    Some(Ok(line)) => match vox_hosts::read_json(&line) {
                        Ok(line) => return Ok(line),
                        Err(_) => continue,
                    },
                    Some(Err(_)) => return Err(Reason::CallAgentFailed.because(format!(
                        "{} wrote a line over the limit of 16 MiB. Call again.", self.name
                    ))),
                    None => return Err(self.died().await),
                },
                Some(Ok(bytes)) = self.stderr.next() => self.keep_errors(&bytes),
                // What it has started may hold its output open.
                _ = self.child.wait() => return Err(self.died().await),
            }
        }
    }

    /// Lets it exit by itself, if it is quick, and then ends all of its group.
    pub(super) async fn end(self) {
        let Self { group, mut child, input, folder, .. } = self;
        drop(input);
        let _ = timeout(GRACE, child.wait()).await;
        group.end().await;
        let _ = child.kill().await;
        let _ = tokio::task::spawn_blocking(|| drop(folder)).await;
    }

    fn keep_errors(&mut self, bytes: &[u8]) {
        self.errors.extend(bytes.iter().take(MOST_ERROR_BYTES - self.errors.len()));
    }

    async fn died(&mut self) -> Fault {
        if let Ok(Some(Ok(bytes))) = timeout(GRACE / 10, self.stderr.next()).await {
            self.keep_errors(&bytes);
        }
        let (name, errors) = (self.name, String::from_utf8_lossy(&self.errors));
        tracing::warn!("the call agent {name} has exited: {}", errors.trim());
        if errors.to_lowercase().contains("unknown option") {
            return Reason::CallAgentFailed
                .because(format!("{name} is too old for calls. Update it."));
        }
        Reason::CallAgentFailed
            .because(format!("The call agent, {name}, has stopped. See the log, and call again."))
    }
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;

    fn running(script: &str) -> Process {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", script]);
        Process::spawn("sh", command, tempfile::tempdir().unwrap()).unwrap()
    }

    #[tokio::test]
    async fn noise_is_skipped_and_an_exit_is_a_fault() {
        let mut process = running(r"printf 'Warning\n\377\n[1]\n'; echo 'unknown option' >&2");
        assert_eq!(process.next().await.unwrap(), serde_json::json!([1]));
        assert!(process.next().await.unwrap_err().to_string().contains("too old"));
        process.end().await;
    }

    #[tokio::test]
    async fn an_endless_line_is_refused() {
        let mut process = running("cat /dev/zero");
        assert!(process.next().await.unwrap_err().to_string().contains("16 MiB"));
        process.end().await;
    }

    #[tokio::test]
    async fn a_child_that_heeds_nothing_goes_when_its_owner_does() {
        let mut process = running("trap '' TERM; echo 1; sleep 600");
        process.next().await.unwrap();
        let Process { group, mut output, folder, .. } = process;
        let folder = folder.keep();
        drop(group);
        assert!(timeout(60 * GRACE, output.next()).await.unwrap().is_none());
        assert!(!folder.exists());
    }
}
