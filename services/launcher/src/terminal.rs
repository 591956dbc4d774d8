//! One agent's tmux server. Each has its own, so that no two share an environment.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use vox_hosts::Environment;
use vox_hosts::typing::Pane;
use vox_platform::socket::{Stream, short_path};
use vox_runtime::Fault;

pub(crate) struct Terminal {
    pub(crate) tmux: PathBuf,
    /// Where its socket is.
    pub(crate) folder: PathBuf,
}

impl Terminal {
    pub(crate) fn socket(&self) -> PathBuf {
        short_path(&self.folder.join("tmux"))
    }

    pub(crate) fn pane(&self) -> Pane {
        Pane { tmux: self.tmux.clone(), socket: self.socket(), id: None }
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
        let mut command = self.pane().command();
        command.envs(&environment.0).args(words.split_whitespace());
        command.args([vox.as_os_str(), OsStr::new("launched"), command_file.as_os_str()]);
        Ok(Pane::finish(command, "").await?.trim().parse().unwrap_or_default())
    }

    /// The agent's process, unless it has ended. A tmux that does not answer is an error.
    pub(crate) async fn pid(&self) -> Result<Option<u32>, Fault> {
        match self.pane().pid().await {
            Ok(pid) => Ok(pid),
            Err(fault) if Stream::connect(self.socket()).await.is_ok() => Err(fault),
            Err(_) => Ok(None),
        }
    }

    /// The lines that are not blank.
    pub(crate) async fn screen(&self) -> Result<String, Fault> {
        self.pane().screen().await
    }

    pub(crate) async fn close(&self) {
        // It may have gone already.
        let _ = self.pane().tell("kill-server", "").await;
    }
}
