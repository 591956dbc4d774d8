//! A machine that the user's own `ssh` can reach, and how `vox` is run there.

use std::process::Output;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use tokio::process::Command;
use vox_platform::process::outlasting_ctrl_c;
use vox_runtime::{Fault, Reason};

/// They come after the user's arguments, which win, and before the user's config, which does not.
const OPTIONS: [&str; 7] = [
    // A shared connection would keep the forward, and would not heed the keepalives.
    "ControlPath=none",
    "RemoteCommand=none",
    "RequestTTY=no",
    "ServerAliveInterval=2",
    "ServerAliveCountMax=3",
    "ConnectTimeout=10",
    // The config's own forwards may be held by another session. The far end checks ours.
    "ExitOnForwardFailure=no",
];
/// A config with their opposites would leave no command, input or process to talk to.
const SINCE_8_7: [&str; 3] = ["SessionType=default", "StdinNull=no", "ForkAfterAuthentication=no"];
/// A shell that is not interactive often lacks the folders that programs are installed in.
const FIND_VOX: &str = r#"PATH="$PATH:${CARGO_HOME:-$HOME/.cargo}/bin:$HOME/.local/bin:/usr/local/bin:/opt/homebrew/bin""#;

const NOT_FOUND: i32 = 127;
const USAGE: i32 = 2;

/// An older ssh refuses options that it does not know, before it comes to `-V`.
static NEWER_OPTIONS: LazyLock<&[&str]> = LazyLock::new(|| {
    let asked = crate::command("ssh").args(["-o", SINCE_8_7[0], "-V"]).as_std_mut().output();
    if asked.is_ok_and(|it| it.status.success()) { &SINCE_8_7 } else { &[] }
});

/// A host, and the user's arguments for reaching it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Target {
    pub(super) host: String,
    pub(super) arguments: Vec<String>,
}

impl Target {
    pub(crate) fn new(host: &str, arguments: Vec<String>) -> Result<Self, Fault> {
        let host = host.trim();
        let is_odd = |c: char| !c.is_alphanumeric() && !"._-@:[]/%+=,".contains(c);
        let machine = host.rsplit(['@', '/']).next().unwrap_or_default();
        let is_option = host.starts_with('-') || machine.starts_with('-');
        if is_option || host.is_empty() || host.contains(is_odd) {
            return Err(Reason::BadAddress.because(format!(
                "{host:?} is not a host name. Give the host first, and ssh's options after it and two dashes: vox link devbox -- -p 2222."
            )));
        }
        Ok(Self { host: host.into(), arguments })
    }

    /// ssh with `options`, running `vox` there with `words`, which need no quoting.
    pub(crate) fn running_vox(
        &self,
        options: &[&str],
        words: &str,
        outlasts_ctrl_c: bool,
    ) -> Result<Command, Fault> {
        let program = which::which("ssh").map_err(|_| {
            Reason::LinkFailed.because("There is no `ssh` on the PATH. Install OpenSSH's client.")
        })?;
        let mut ssh = match outlasts_ctrl_c {
            // Ctrl-C reaches ssh as well, which has yet to carry our goodbye.
            true => crate::without_secrets(outlasting_ctrl_c(&program)),
            false => crate::command(program),
        };
        ssh.kill_on_drop(true).args(&self.arguments);
        ssh.args(OPTIONS.iter().chain(*NEWER_OPTIONS).flat_map(|option| ["-o", *option]))
            .args(options);
        // The user's own shell there may be fish or csh.
        ssh.args(["--", &self.host, &format!("sh -c '{FIND_VOX}; exec vox {words}'")]);
        Ok(ssh)
    }

    /// Why a run that has ended gave no answer.
    pub(crate) fn failure(&self, ended: &Output) -> Fault {
        failure(&self.host, ended.status.code(), &String::from_utf8_lossy(&ended.stderr))
    }

    /// The machine's own part of the host, less any domain.
    pub(super) fn short_name(&self) -> String {
        let machine =
            self.host.rsplit(['@', '/']).find(|part| !part.is_empty()).unwrap_or_default();
        let is_address = machine.starts_with(|c: char| c.is_ascii_digit());
        let name = machine.split('.').next().filter(|_| !is_address).unwrap_or(machine);
        let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && !"._".contains(c), "-");
        name.trim_matches(['-', '.', '_']).chars().take(64).collect()
    }
}

pub(super) fn failure(host: &str, code: Option<i32>, stderr: &str) -> Fault {
    let last = stderr.trim().lines().last().unwrap_or_default().trim().trim_end_matches('.');
    let advice = format!("Check that `ssh {host}` works.");
    match code {
        Some(NOT_FOUND) => Reason::LinkFailed.because(format!(
            "There is no `vox` on {host}. Install Vox there, in ~/.cargo/bin or on the PATH that \
             `ssh {host} vox` gets."
        )),
        Some(USAGE) => Reason::VersionMismatch.because(format!(
            "The `vox` on {host} is too old, or it is punt-vox. Install this release there."
        )),
        _ if last.is_empty() => {
            Reason::LinkFailed.because(format!("The connection to {host} ended. {advice}"))
        }
        _ => Reason::LinkFailed.because(format!("ssh to {host} failed ({last}). {advice}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ssh_is_given_no_key_or_token() {
        let ssh =
            Target::new("dev", Vec::new()).unwrap().running_vox(&["-T"], "version", false).unwrap();
        for secret in ["OPENAI_API_KEY", "VOXD_TOKEN"] {
            assert!(ssh.as_std().get_envs().any(|it| it == (secret.as_ref(), None)), "{secret}");
        }
    }

    #[test]
    fn a_host_is_named_shortly_or_refused() {
        for (host, name) in [
            ("me@dev.example.com", Some("dev")),
            ("ssh://me@dev:22/", Some("dev-22")),
            ("127.0.0.2", Some("127.0.0.2")),
            ("-oBatchMode=yes", None),
            ("me@-v", None),
            ("dev box", None),
            ("dev;true", None),
            ("", None),
        ] {
            let target = Target::new(host, Vec::new()).ok();
            assert_eq!(target.map(|target| target.short_name()).as_deref(), name, "{host}");
        }
    }
}
