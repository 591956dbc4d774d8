//! `vox run`: runs a command as if Vox were not there, and announces how it ended.

use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::path::Path;
use std::process::{Command, ExitCode, ExitStatus};
use std::time::{Duration, Instant};

use serde_json::json;
use sha2::{Digest, Sha256};
use vox_platform::foreground::{self, Foreground};
use vox_runtime::{Fault, log};
use vox_settings::keys;

use super::output;
use crate::clients::Clients;
use crate::hooks;
use crate::workspace::Workspace;

/// As shells have them.
const NOT_RUNNABLE: u8 = 126;
const NOT_FOUND: u8 = 127;

/// Their first argument says what they do. Any other program's may be a password.
const WITH_SUBCOMMANDS: &str = "apt bazel brew bun cargo docker dotnet git go gradle gradlew helm \
    just kubectl make mvn nix npm pip pnpm podman terraform uv yarn";
/// What follows their `run` is the name of a script.
const WITH_SCRIPTS: [&str; 4] = ["bun", "npm", "pnpm", "yarn"];

#[derive(clap::Args)]
pub(super) struct Run {
    /// What to call it [default: this repo and the program, as in "shop cargo test"]
    #[arg(long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    name: Option<String>,
    /// The program and its arguments. No shell reads them
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

impl Run {
    /// Returns only if the command could not be run.
    pub(super) fn run(self) -> ExitCode {
        match crate::runtime().and_then(|runtime| runtime.block_on(self.watch())) {
            Ok(status) => foreground::exit_as(status),
            Err(error) => {
                output::warn(&format!("{} could not be run: {error}.", self.command[0].display()));
                let is_missing = error.kind() == ErrorKind::NotFound;
                ExitCode::from(if is_missing { NOT_FOUND } else { NOT_RUNNABLE })
            }
        }
    }

    async fn watch(&self) -> std::io::Result<ExitStatus> {
        let program = &self.command[0];
        // Windows itself looks only for an `.exe`, and npm is a `.cmd`.
        let found = cfg!(windows).then(|| which::which(program).ok()).flatten();
        let mut command = Command::new(found.as_deref().map_or(&**program, Path::as_os_str));
        command.args(&self.command[1..]);
        let (began, running) = (Instant::now(), Foreground::start(command)?);

        let clients = Workspace::here().map(Clients::new);
        if let Ok(clients) = &clients {
            log::init(&clients.home, "vox", clients.settings.get(&keys::LOG_LEVEL));
        }
        let tell = async |event: &str, text: Option<String>| match &clients {
            Ok(clients) => self.tell(clients, event, text).await,
            Err(fault) => Err(fault.clone()),
        };
        let (status, _) = tokio::join!(running.wait(), tell("working", None));
        let status = status?;
        let (event, text) = ending(status, began.elapsed());
        if let Err(fault) = tell(event, text).await {
            output::warn(&format!("Its end could not be announced. {fault}"));
        }
        Ok(status)
    }

    async fn tell(
        &self,
        clients: &Clients,
        event: &str,
        text: Option<String>,
    ) -> Result<(), Fault> {
        if clients.is_muted() {
            return Ok(());
        }
        let usual = || format!("{} {}", clients.project(), label(&self.command));
        let name = self.name.clone().unwrap_or_else(usual);
        let (session, pid) = (self.session(clients.root()), std::process::id());
        let mut told = json!({ "event": event, "session": session, "name": name, "pid": pid });
        if let Some(text) = text {
            told["text"] = text.into();
        }
        hooks::tell(clients, &told).await
    }

    /// The same for the next run of this name, or else of this whole command line, which so takes
    /// this one's place in the inbox.
    fn session(&self, root: &Path) -> String {
        let words = self.name.as_ref().map_or_else(|| self.command.clone(), |it| vec![it.into()]);
        let all = [root.as_os_str(), &words.join(OsStr::new("\0"))].join(OsStr::new("\0"));
        // Short, as an argument may be a password.
        format!("run-{}", hex::encode(&Sha256::digest(all.as_encoded_bytes())[..4]))
    }
}

/// All of a command line that is said or kept.
fn label(command: &[OsString]) -> String {
    let program = command.first().map(Path::new).and_then(Path::file_stem).unwrap_or_default();
    let is_a_word = |word: &&str| {
        (1..=12).contains(&word.len()) && word.bytes().all(|it| it.is_ascii_lowercase())
    };
    let has_subcommands = WITH_SUBCOMMANDS.split(' ').any(|it| OsStr::new(it) == program);
    let has_scripts = WITH_SCRIPTS.iter().any(|it| OsStr::new(it) == program);
    match [1, 2].map(|at| command.get(at).and_then(|it| it.to_str()).filter(is_a_word)) {
        [Some("run"), Some(script)] if has_scripts => format!("{} run {script}", program.display()),
        [Some(word), _] if has_subcommands => format!("{} {word}", program.display()),
        _ => program.display().to_string(),
    }
}

/// The generic event for it. Whoever has called a command off needs no word of that.
fn ending(status: ExitStatus, took: Duration) -> (&'static str, Option<String>) {
    let took = length(took);
    let how = match (status.code(), foreground::ending_signal(status)) {
        _ if foreground::was_called_off(status) => return ("ended", None),
        (Some(0), _) => return ("done", Some(format!("It finished after {took}."))),
        (_, Some(signal)) => format!("It was ended by signal {signal}"),
        (code, None) => format!("It exited with code {}", code.unwrap_or_default()),
    };
    ("failed", Some(format!("{how} after {took}.")))
}

fn length(took: Duration) -> String {
    let seconds = u32::try_from(took.as_secs()).unwrap_or(u32::MAX).max(1);
    let [hours, minutes] = [seconds / 3600, seconds / 60 % 60];
    match (hours, minutes) {
        (0, 0 | 1) => output::counted(seconds, "second"),
        (0, _) => output::counted(minutes, "minute"),
        (_, 0) => output::counted(hours, "hour"),
        _ => format!("{} {}", output::counted(hours, "hour"), output::counted(minutes, "minute")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_known_programs_subcommand_is_said() {
        for (line, said) in [
            ("cargo test --release", "cargo test"),
            ("./scripts/deploy.sh production", "deploy"),
            ("npm run build swordfish", "npm run build"),
            ("cargo run swordfish", "cargo run"),
            ("sshpass swordfish", "sshpass"),
            ("make PASSWORD=swordfish", "make"),
            ("env TOKEN=swordfish make", "env"),
        ] {
            assert_eq!(label(&Vec::from_iter(line.split(' ').map(OsString::from))), said);
        }
    }

    #[test]
    fn a_length_is_said_roughly() {
        for (seconds, said) in
            [(0, "1 second"), (95, "95 seconds"), (150, "2 minutes"), (3700, "1 hour 1 minute")]
        {
            assert_eq!(length(Duration::from_secs(seconds)), said);
        }
    }
}
