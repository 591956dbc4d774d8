//! Running a command so that, to whoever started this process, it might as well be the command.

use std::future::poll_fn;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus};
use std::task::Poll;

use rustix::process::{Signal, getpgrp};
use tokio::signal::unix::{self, SignalKind};

use super::process;

const PASSED_ON: [Signal; 6] =
    [Signal::HUP, Signal::INT, Signal::QUIT, Signal::TERM, Signal::USR1, Signal::USR2];
/// A shell gives this plus its number for a signal.
const SIGNALLED: i32 = 128;
const DEFAULT: usize = 0;
const IGNORED: usize = 1;

#[allow(unsafe_code)]
unsafe extern "C" {
    fn signal(number: i32, handler: usize) -> usize;
}

/// Returns how it was handled before.
#[allow(unsafe_code)]
fn set_ignored(which: Signal, is_ignored: bool) -> usize {
    // SAFETY: neither of these two handlers is a function.
    unsafe { signal(which.as_raw(), if is_ignored { IGNORED } else { DEFAULT }) }
}

/// A command with this process's terminal, pipes and group.
pub struct Foreground {
    child: tokio::process::Child,
    caught: Vec<(Signal, unix::Signal)>,
}

impl Foreground {
    /// It needs a runtime in which no signal is caught yet.
    pub fn start(command: Command) -> io::Result<Self> {
        let mut caught = Vec::new();
        // One that is ignored, as under `nohup`, has to stay so for the command.
        for which in PASSED_ON.into_iter().filter(|it| set_ignored(*it, true) != IGNORED) {
            caught.push((which, unix::signal(SignalKind::from_raw(which.as_raw()))?));
        }
        Ok(Self { child: tokio::process::Command::from(command).spawn()?, caught })
    }

    /// Passes signals on until it ends.
    pub async fn wait(mut self) -> io::Result<ExitStatus> {
        loop {
            let next = poll_fn(|context| {
                let mut all = self.caught.iter_mut();
                all.find_map(|(which, it)| it.poll_recv(context).is_ready().then_some(*which))
                    .map_or(Poll::Pending, Poll::Ready)
            });
            let which = tokio::select! {
                status = self.child.wait() => return status,
                which = next => which,
            };
            if let Some(id) = self.child.id().filter(|_| !is_from_a_key(which)) {
                process::signal(id, which);
            }
        }
    }
}

/// The command has then had it too, and many take a second Ctrl-C to mean that they must not tidy up.
fn is_from_a_key(which: Signal) -> bool {
    let has_terminal =
        |terminal| rustix::termios::tcgetpgrp(terminal).is_ok_and(|group| group == getpgrp());
    [Signal::INT, Signal::QUIT].contains(&which)
        && std::fs::File::open("/dev/tty").is_ok_and(has_terminal)
}

/// Whether it ended by Ctrl-C, or because its reader wanted no more.
pub fn was_called_off(status: ExitStatus) -> bool {
    let number = status.signal().or(status.code().map(|code| code - SIGNALLED));
    [Signal::INT, Signal::PIPE].iter().any(|it| number == Some(it.as_raw()))
}

pub fn ending_signal(status: ExitStatus) -> Option<i32> {
    status.signal()
}

/// Ends this process as the command did. A shell leaves its loop only for a real Ctrl-C.
pub fn exit_as(status: ExitStatus) -> ! {
    // Any other might leave a core file of ours.
    let quiet = [Signal::HUP, Signal::INT, Signal::PIPE, Signal::TERM];
    if let Some(which) = quiet.into_iter().find(|it| status.signal() == Some(it.as_raw())) {
        set_ignored(which, false);
        process::signal(std::process::id(), which);
    }
    std::process::exit(status.code().unwrap_or(SIGNALLED + status.signal().unwrap_or_default()))
}
