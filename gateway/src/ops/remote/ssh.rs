//! One run of the user's own `ssh`, with a link's other end behind it.

use std::io::{self, PipeWriter, Write};
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use tokio::process::{Child, ChildStderr, ChildStdout};
use vox_platform::socket::Bridge;
use vox_runtime::{Fault, Reason};

use super::protocol::{self, FromBox, FromLaptop, Lines};
use super::target::{Target, failure};

const GOODBYE_TIMEOUT: Duration = Duration::from_secs(2);

/// Dropping it ends the link on purpose, unless [`Ssh::hang_up`] was called.
pub(super) struct Ssh {
    child: Child,
    /// Not async, so that a drop can write to it. A few bytes a second cannot fill it.
    stdin: Option<PipeWriter>,
    stdout: Lines<ChildStdout>,
    stderr: Lines<ChildStderr>,
    /// The last that ssh, or the far shell, complained of.
    last_error: String,
}

impl Ssh {
    /// Runs `vox link-peer` there, with `words` after it, which need no quoting.
    pub(super) fn start(target: &Target, options: &[&str], words: &str) -> Result<Self, Fault> {
        let (their_stdin, stdin) = io::pipe()?;
        let mut ssh = target.running_vox(options, &format!("link-peer {words}"), true)?;
        let mut child =
            ssh.stdin(their_stdin).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let pipes = child.stdout.take().zip(child.stderr.take());
        let (stdout, stderr) = pipes.ok_or(io::Error::from(io::ErrorKind::BrokenPipe))?;
        let (stdout, stderr) = (Lines::new(stdout), Lines::new(stderr));
        Ok(Self { child, stdin: Some(stdin), stdout, stderr, last_error: String::new() })
    }

    /// If it cannot be sent, the connection is about to be found dead.
    pub(super) fn say(&mut self, message: &FromLaptop) {
        if let Some(stdin) = &mut self.stdin {
            let _ = stdin.write_all(protocol::line(message).as_bytes());
        }
    }

    /// `None` once the far end has gone.
    pub(super) async fn hear(&mut self) -> Option<FromBox> {
        loop {
            tokio::select! {
                biased;
                message = self.stdout.message() => return message,
                Some(line) = self.stderr.text() => self.note(&line),
            }
        }
    }

    fn note(&mut self, line: &str) {
        if !line.trim().is_empty() {
            self.last_error = line.into();
        }
    }

    /// Ends ssh with no goodbye, so that the box stays linked and waits.
    pub(super) fn hang_up(mut self) {
        self.stdin = None;
    }

    /// Why there was no answer from `host`.
    pub(super) async fn failure(mut self, host: &str) -> Fault {
        self.stdin = None;
        let ended = tokio::time::timeout(Duration::from_secs(1), async {
            while let Some(line) = self.stderr.text().await {
                self.note(&line);
            }
            self.child.wait().await.ok()?.code()
        });
        failure(host, ended.await.ok().flatten(), &self.last_error)
    }
}

impl Drop for Ssh {
    fn drop(&mut self) {
        self.say(&FromLaptop::Goodbye);
        if self.stdin.take().is_none() {
            return;
        }
        // Only on the way out of the process, where nothing else is left to run.
        let deadline = Instant::now() + GOODBYE_TIMEOUT;
        // ssh itself stays for as long as a forwarded connection does.
        let mut has_left = || match cfg!(windows) {
            // There a read of the pipe is still under way, and a second one aborts the process.
            true => !matches!(self.child.try_wait(), Ok(None)),
            false => {
                matches!(vox_platform::stdin::read(self.stdout.source(), &mut [0; 4096]), Ok(0))
            }
        };
        while !has_left() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}

/// What ssh is to call a socket of this machine.
pub(super) fn near_end(socket: &Path, bridge: &Bridge) -> Result<String, Fault> {
    match bridge.port() {
        Some(port) => Ok(port.to_string()),
        None => forwardable(&socket.to_string_lossy()).map(Into::into),
    }
}

/// A path for `-R`. One that ssh would read as more than a path could forward something else.
pub(super) fn forwardable(path: &str) -> Result<&str, Fault> {
    let is_syntax = |c: char| c.is_control() || ":[]\\$%".contains(c);
    if path.starts_with('/') && !path.contains(is_syntax) {
        return Ok(path);
    }
    Err(Reason::LinkFailed.because(format!(
        "ssh cannot forward {path:?}. Set VOX_HOME on that machine to a path without : [ ] \\ $ or %."
    )))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_box_cannot_steer_the_forward() {
        for folder in ["8080", "/a:localhost:22", "/${HOME}"] {
            assert!(forwardable(folder).is_err(), "{folder}");
        }
    }
}
