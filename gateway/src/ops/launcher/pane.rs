//! What the launcher has `vox` do inside an agent's terminal.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;
use tokio::io::{self, AsyncWriteExt};
use vox_platform::socket;
use vox_runtime::Fault;

#[derive(Deserialize)]
struct Invocation {
    program: PathBuf,
    arguments: Vec<String>,
    folder: PathBuf,
}

/// Turns this process into the agent that `file` describes, and so returns only a failure.
pub(crate) fn become_agent(file: &Path) -> Result<(), Fault> {
    let described = fs_err::read(file)?;
    // It may hold the task.
    fs_err::remove_file(file)?;
    let Invocation { program, arguments, folder } =
        serde_json::from_slice(&described).map_err(io::Error::from)?;
    let mut agent = Command::new(program);
    // With these, any `tmux` that it ran would reach its own dialogs.
    agent.env_remove("TMUX").env_remove("TMUX_PANE");
    agent.env("PWD", &folder).current_dir(folder).args(arguments);
    Err(vox_platform::process::replace_with(&mut agent).into())
}

/// Prints whatever is sent to `socket`, for an agent that can read a child but not a socket.
pub(crate) async fn relay_inbox(socket: &Path) -> Result<(), Fault> {
    let _ = std::fs::remove_file(socket);
    let (listener, mut stdout) = (socket::Listener::bind(socket)?, io::stdout());
    loop {
        io::copy(&mut listener.accept().await?.0, &mut stdout).await?;
        stdout.flush().await?;
    }
}
