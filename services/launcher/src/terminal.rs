//! One agent's tmux server. Each has its own, so that no two share an environment.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use tokio::io::AsyncWriteExt;
use tokio::process::Command;
use vox_hosts::Environment;
use vox_platform::socket::{Stream, short_path};
use vox_runtime::{Fault, Reason};

const TMUX_TIMEOUT: Duration = Duration::from_secs(10);

pub(crate) struct Terminal {
    pub(crate) tmux: PathBuf,
    /// Where its socket is.
    pub(crate) folder: PathBuf,
}

impl Terminal {
    pub(crate) fn socket(&self) -> PathBuf {
        short_path(&self.folder.join("tmux"))
    }

    /// Runs `vox launched COMMAND_FILE`, and returns its process. The agent's own arguments are in
    /// that file, as tmux would read meaning into them.
    pub(crate) async fn open(
        &self,
        vox: &Path,
        command_file: &Path,
        environment: &Environment,
    ) -> Result<u32, Fault> {
        // The screen has to outlast an agent that fails at once.
        let words = "-f /dev/null start-server ; set -g remain-on-exit on ; set -s escape-time 10 ; \
                     set -g status off ; new-session -d -x 160 -y 50 -P -F #{pane_pid}";
        let mut command = self.command();
        command.envs(&environment.0).args(words.split_whitespace());
        command.args([vox.as_os_str(), OsStr::new("launched"), command_file.as_os_str()]);
        Ok(finish(command, "").await?.trim().parse().unwrap_or_default())
    }

    /// The agent's process, unless it has ended. A tmux that does not answer is an error.
    pub(crate) async fn pid(&self) -> Result<Option<u32>, Fault> {
        match self.tell(&["display", "-p", "#{?pane_dead,,#{pane_pid}}"], "").await {
            Ok(pid) => Ok(pid.trim().parse().ok()),
            Err(fault) if Stream::connect(self.socket()).await.is_ok() => Err(fault),
            Err(_) => Ok(None),
        }
    }

    /// The lines that are not blank.
    pub(crate) async fn screen(&self) -> Result<String, Fault> {
        let screen = self.tell(&["capture-pane", "-p", "-J", "-S", "-3"], "").await?;
        let lines = screen.lines().map(str::trim_end).filter(|line| !line.is_empty());
        Ok(lines.collect::<Vec<_>>().join("\n"))
    }

    /// A bracketed paste. The text goes in on stdin.
    pub(crate) async fn paste(&self, text: &str) -> Result<(), Fault> {
        let words = "load-buffer -b vox - ; copy-mode -q ; paste-buffer -b vox -d -p -r";
        self.tell(&words.split(' ').collect::<Vec<_>>(), text).await.map(drop)
    }

    /// Takes tmux's name for a key. Someone who is attached may have scrolled back.
    pub(crate) async fn press(&self, key: &'static str) -> Result<(), Fault> {
        self.tell(&["copy-mode", "-q", ";", "send-keys", key], "").await.map(drop)
    }

    pub(crate) async fn close(&self) {
        // It may have gone already.
        let _ = self.tell(&["kill-server"], "").await;
    }

    async fn tell(&self, words: &[&str], input: &str) -> Result<String, Fault> {
        let mut command = self.command();
        command.args(words);
        finish(command, input).await
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.tmux);
        command.env_clear().current_dir("/").kill_on_drop(true);
        command.args(["-u", "-S"]).arg(self.socket());
        command
    }
}

async fn finish(mut command: Command, input: &str) -> Result<String, Fault> {
    let run = async {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn()?;
        if let Some(mut stdin) = child.stdin.take() {
            stdin.write_all(input.as_bytes()).await?;
        }
        child.wait_with_output().await
    };
    let why = match tokio::time::timeout(TMUX_TIMEOUT, run).await {
        Ok(Ok(output)) if output.status.success() => {
            return Ok(String::from_utf8_lossy(&output.stdout).into());
        }
        Ok(Ok(output)) => String::from_utf8_lossy(&output.stderr).trim().to_owned(),
        Ok(Err(error)) => error.to_string(),
        Err(_) => "no answer".into(),
    };
    Err(Reason::TerminalFailed.because(format!("tmux failed ({why}). It has to be 3.2 or later.")))
}
