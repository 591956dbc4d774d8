//! The `vox` command: thin faces on one set of operations.

mod agent_session;
mod cli;
mod clients;
mod daemon;
mod hooks;
mod lasting;
mod mcp;
mod ops;
mod panel;
mod session_files;
mod span_forwarder;
mod terminal;
mod workspace;

use std::process::ExitCode;

/// The whole of `vox`.
pub fn main() -> ExitCode {
    vox_platform::process::run_main(run)
}

fn run() -> ExitCode {
    if span_forwarder::run() {
        return ExitCode::SUCCESS;
    }
    // A host that is too old for a hook's `args` drops them.
    if std::env::args_os().len() == 1 && hooks::is_called_by_a_host() {
        return hooks::run(&[]);
    }
    // A hook is never parsed as a command line: a usage error exits 2, which blocks the agent.
    let mut words =
        std::env::args_os().skip(1).skip_while(|word| word.as_encoded_bytes().starts_with(b"-"));
    let is_hook = words.next().is_some_and(|word| word == "hook");
    let rest: Vec<String> = words.map(|word| word.to_string_lossy().into_owned()).collect();
    if is_hook && !rest.iter().any(|word| word == "--help" || word == "-h") {
        return hooks::run(&rest);
    }
    cli::run()
}

/// A command for a program that has no use for our keys and tokens, and so is not given them.
fn command(program: impl AsRef<std::ffi::OsStr>) -> tokio::process::Command {
    without_secrets(std::process::Command::new(program))
}

fn without_secrets(command: std::process::Command) -> tokio::process::Command {
    let mut command = tokio::process::Command::from(command);
    for secret in vox_settings::keys::secret_variables() {
        command.env_remove(secret);
    }
    command
}

/// One thread is enough to wait on sockets, and is the quickest to start.
fn runtime() -> std::io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()
}
