//! One pane of a tmux server: reading it, and sending it keys.

use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::AsyncWriteExt;
use tokio::process::Command;
use vox_runtime::{Fault, Reason};

const TMUX_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Pane {
    pub tmux: PathBuf,
    pub socket: PathBuf,
    /// `None` on a server that has only one.
    pub id: Option<String>,
}

impl Pane {
    /// The lines that are not blank.
    pub async fn screen(&self) -> Result<String, Fault> {
        let screen = self.tell("capture-pane -p -J -S -3 -t", "").await?;
        let lines = screen.lines().map(str::trim_end).filter(|line| !line.is_empty());
        Ok(lines.collect::<Vec<_>>().join("\n"))
    }

    /// Its rows from the top to the cursor's. There are none if keys would reach other panes too.
    pub(super) async fn down_to_cursor(&self) -> Result<Vec<String>, Fault> {
        let words = "display -p -t #{?pane_synchronized,,#{cursor_y}} ; capture-pane -p -t";
        let shown = self.tell(words, "").await?;
        let mut lines = shown.lines();
        let row = lines.next().and_then(|row| row.parse::<usize>().ok());
        Ok(lines.take(row.map_or(0, |row| row + 1)).map(Into::into).collect())
    }

    /// The process that it was opened with, unless that has ended.
    pub async fn pid(&self) -> Result<Option<u32>, Fault> {
        Ok(self.tell("display -p -t #{?pane_dead,,#{pane_pid}}", "").await?.trim().parse().ok())
    }

    /// A bracketed paste. The text goes in on stdin.
    pub(super) async fn paste(&self, text: &str) -> Result<(), Fault> {
        // A server's buffers are shared by all its panes.
        let buffer = format!("-b vox-{}", std::process::id());
        let words =
            format!("load-buffer {buffer} - ; copy-mode -q -t ; paste-buffer {buffer} -d -p -r -t");
        self.tell(&words, text).await.map(drop)
    }

    /// Takes tmux's name for a key. Someone who is attached may have scrolled back.
    pub async fn press(&self, key: &'static str) -> Result<(), Fault> {
        self.tell(&format!("copy-mode -q -t ; send-keys -t {key}"), "").await.map(drop)
    }

    /// Runs tmux's commands. Each `-t` among the words is made to name this pane.
    pub async fn tell(&self, words: &str, input: &str) -> Result<String, Fault> {
        let mut command = self.command();
        for word in words.split(' ') {
            match (word, &self.id) {
                ("-t", Some(id)) => command.args([word, id]),
                ("-t", None) => continue,
                _ => command.arg(word),
            };
        }
        Self::finish(command, input).await
    }

    /// tmux for its server, with no command yet.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.tmux);
        command.env_clear().current_dir("/").kill_on_drop(true);
        command.args(["-u", "-S"]).arg(&self.socket);
        command
    }

    /// Runs what [`Self::command`] began, and returns what it printed.
    pub async fn finish(mut command: Command, input: &str) -> Result<String, Fault> {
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
        Err(Reason::TerminalFailed
            .because(format!("tmux failed ({why}). It has to be 3.2 or later.")))
    }
}
