//! Processes that end when this one does, however it ends.

use std::io;
use std::path::Path;
use std::process::Stdio;

use tokio::process::{Child, Command};

use super::{SHELL, Signal, signal_group};

/// Leads the process group. Its input ends when this process does, even by SIGKILL.
const WATCHDOG: &str =
    r#"trap '' TERM; read -r _; kill -s TERM 0; rm -rf -- "$0"; sleep 1; kill -s KILL 0"#;

pub struct Group {
    watchdog: Child,
}

impl Group {
    /// `folder` is removed if this process is killed.
    pub fn clearing(folder: &Path) -> io::Result<Self> {
        let mut shell = Command::new(SHELL);
        shell.args(["-c", WATCHDOG]).arg(folder).env_clear().env("PATH", "/usr/bin:/bin");
        shell.process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Ok(Self { watchdog: shell.spawn()? })
    }

    pub fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        let leader = self.watchdog.id().ok_or(io::Error::other("it has no process group"))?;
        command.process_group(leader.cast_signed()).spawn()
    }

    /// Ends them at once.
    pub async fn end(mut self) {
        if let Some(group) = self.watchdog.id() {
            signal_group(group, Some(Signal::KILL));
        }
        let _ = self.watchdog.wait().await;
    }
}
