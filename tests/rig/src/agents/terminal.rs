//! A program in a private tmux server, and a user at its keyboard.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use tempfile::TempDir;

use crate::machine::{bare_command, scratch_folder};
use crate::{Process, Run, wait};

/// Dropping it ends the server, and so the program.
pub struct Terminal {
    _server: Process,
    folder: TempDir,
    /// Gemini CLI takes an Enter that comes within 40 ms of a paste for a part of it.
    before_enter: Duration,
}

impl Terminal {
    /// Runs `command`, in its folder and with its variables.
    pub fn open(command: &Command) -> Self {
        let folder = scratch_folder();
        let variables = || command.get_envs().filter_map(|(name, value)| Some((name, value?)));
        let server = tmux(&folder).envs(variables()).arg("-D").start();
        let is_gemini = Path::new(command.get_program()).ends_with("gemini");
        let before_enter = Duration::from_millis(if is_gemini { 300 } else { 0 });
        let terminal = Self { _server: server, folder, before_enter };
        wait::until("tmux", || {
            terminal.tmux(&["set", "-g", "remain-on-exit", "on"]).run().code == Some(0)
        });
        let mut session = terminal.tmux(&["new-session", "-d", "-x", "120", "-y", "50"]);
        session.envs(variables()).current_dir(command.get_current_dir().expect("a folder"));
        // With `env` in front there are always two words, which tmux runs with no shell.
        session.arg("env").arg(command.get_program()).args(command.get_args()).run().ok();
        terminal
    }

    pub fn screen(&self) -> String {
        self.tmux(&["capture-pane", "-p", "-J"]).run().stdout
    }

    #[track_caller]
    pub fn wait_for(&self, words: &str) {
        wait::until(&format!("{words:?} on the screen"), || self.screen().contains(words));
    }

    /// Pastes a line and submits it.
    #[track_caller]
    pub fn enter(&self, line: &str) {
        let shown = self.screen().matches(line).count();
        self.tmux(&["load-buffer", "-"]).feed(line).ok();
        self.tmux(&["paste-buffer", "-p", "-d"]).run().ok();
        wait::until("the paste to show", || self.screen().matches(line).count() > shown);
        std::thread::sleep(self.before_enter);
        self.press("Enter");
    }

    /// Takes tmux's name for a key, such as `Escape`.
    #[track_caller]
    pub fn press(&self, key: &str) {
        self.tmux(&["send-keys", key]).run().ok();
    }

    pub fn tmux(&self, arguments: &[&str]) -> Command {
        let mut command = tmux(&self.folder);
        // It must never start a server that nobody would end.
        command.arg("-N").args(arguments);
        command
    }
}

fn tmux(folder: &TempDir) -> Command {
    let mut command = bare_command("tmux", folder.path());
    command.args(["-u", "-f", "/dev/null", "-S"]).arg(folder.path().join("socket"));
    command
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("--- the screen\n{}", self.screen().trim_end());
        }
        // Ended here and now, so that no last hook starts a daemon in a home that has gone.
        let program = self.tmux(&["display", "-p", "#{?pane_dead,,#{pane_pid}}"]).run().stdout;
        let group = program.trim().parse().ok().and_then(rustix::process::Pid::from_raw);
        if let Some(group) = group {
            let _ = rustix::process::kill_process_group(group, crate::Signal::KILL);
        }
    }
}
