//! Running a command so that, to whoever started this process, it might as well be the command.

use std::io;
use std::process::{Command, ExitStatus};

use tokio::signal::windows::{CtrlBreak, CtrlC, ctrl_break, ctrl_c};
use windows_sys::Win32::Foundation::STATUS_CONTROL_C_EXIT;

/// A command with this process's console and pipes.
pub struct Foreground {
    child: tokio::process::Child,
    /// The console sends these to the command too. This process only has to outlast them.
    _caught: (CtrlC, CtrlBreak),
}

impl Foreground {
    /// It needs a runtime.
    pub fn start(command: Command) -> io::Result<Self> {
        let caught = (ctrl_c()?, ctrl_break()?);
        Ok(Self { child: tokio::process::Command::from(command).spawn()?, _caught: caught })
    }

    pub async fn wait(mut self) -> io::Result<ExitStatus> {
        self.child.wait().await
    }
}

/// Whether it ended by Ctrl-C.
pub fn was_called_off(status: ExitStatus) -> bool {
    status.code() == Some(STATUS_CONTROL_C_EXIT)
}

/// Windows has none.
pub fn ending_signal(_: ExitStatus) -> Option<i32> {
    None
}

/// Ends this process with all 32 bits of the command's code.
pub fn exit_as(status: ExitStatus) -> ! {
    std::process::exit(status.code().unwrap_or(1))
}
