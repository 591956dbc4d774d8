//! Codex in its default mode, where the first terminal starts a daemon that runs every session.

use std::path::PathBuf;

use serde_json::Value;

use crate::{Home, Signal};

/// Dropping it ends that daemon, which outlives its terminals.
pub struct CodexDaemon(PathBuf);

impl CodexDaemon {
    pub fn allow(home: &Home) -> Self {
        let config =
            fs_err::read_to_string(home.path(".codex/config.toml")).expect("Codex's settings");
        home.write(".codex/config.toml", config.replace("daemon_auto_start = false\n", ""));
        Self(home.path(".codex"))
    }
}

impl Drop for CodexDaemon {
    fn drop(&mut self) {
        let group = |name: &str| {
            let note = fs_err::read(self.0.join("app-server-daemon").join(name)).ok()?;
            let pid = serde_json::from_slice::<Value>(&note).ok()?["pid"].as_i64()?;
            rustix::process::Pid::from_raw(pid.try_into().ok()?)
        };
        for group in ["daemon-updater.pid", "daemon.pid"].into_iter().filter_map(group) {
            let _ = rustix::process::kill_process_group(group, Signal::KILL);
        }
        // Its sockets are outside the home.
        for link in
            ["app-server-control/app-server-control.sock", "app-server-daemon/daemon-updater.sock"]
        {
            let _ = self.0.join(link).read_link().and_then(std::fs::remove_file);
        }
    }
}
