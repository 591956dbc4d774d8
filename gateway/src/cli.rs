//! The face that people type at.

mod call;
mod choices;
mod config;
mod context;
mod daemon;
mod groups;
mod history;
mod inbox;
mod install;
mod launcher;
mod library;
mod listen;
mod output;
mod panel;
mod phone;
mod programs;
mod question;
mod reading;
mod remote;
mod repo;
mod run;
mod say;
mod setup;
mod speech;
mod status;
mod voiceprint;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use serde_json::json;
use tracing::Instrument;
use vox_runtime::{Fault, VERSION, log};
use vox_settings::keys::{self, LogLevel};

use self::output::{Output, Reply};
use crate::agent_session::AgentSession;
use crate::clients::Clients;
use crate::mcp;
use crate::ops::services;
use crate::workspace::Workspace;

const INTERRUPTED: u8 = 130;

/// The voice of your coding agents.
#[derive(Parser)]
#[command(name = "vox", version, arg_required_else_help = true)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    output: Output,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Inbox(inbox::Inbox),
    /// Speak text, and return once it has been heard
    Say(Box<say::Say>),
    /// Run a command, and announce how it ended
    Run(run::Run),
    /// Stop the speech that is playing and drop what waits
    Hush,
    /// Repeat the last thing said
    Again {
        /// Return once it is queued
        #[arg(long)]
        no_wait: bool,
    },
    /// Show what Vox said and what it took you to say, oldest first
    History(history::History),
    /// Listen for one utterance, and print its words
    Listen(listen::Listen),
    /// Let only your own voice approve, send prompts and launch
    #[command(subcommand)]
    Voiceprint(voiceprint::Voiceprint),
    /// Get what waits on your phone, and answer it there
    #[command(subcommand)]
    Phone(phone::Phone),
    /// Print the words in an audio file
    Transcribe {
        /// WAV, MP3, FLAC, Ogg, Opus, M4A, WebM or AIFF; - is stdin
        file: std::path::PathBuf,
    },
    /// Let agents speak in this repo
    Enable {
        /// In every repo, and outside them
        #[arg(long)]
        global: bool,
    },
    /// Silence agents in this repo
    Disable {
        /// Delete the repo's Vox settings too
        #[arg(long)]
        purge: bool,
        /// Undo `enable --global`; repos that were enabled by name stay so
        #[arg(long, conflicts_with = "purge")]
        global: bool,
    },
    /// Hold notices for a while, then hear what still waits
    Snooze {
        /// Such as 30m or 2h, or off
        #[arg(default_value = "30m", value_parser = speech::snooze_length)]
        length: std::time::Duration,
    },
    #[command(flatten)]
    Choice(choices::Choice),
    #[command(flatten)]
    Programs(programs::Programs),
    /// Fetch the voice, speak, set up the agent hosts, and offer the rest
    Setup(setup::Setup),
    #[command(flatten)]
    Install(install::Install),
    #[command(flatten)]
    Remote(remote::Remote),
    #[command(flatten)]
    Launcher(launcher::Launcher),
    /// Talk the work through by voice
    #[command(subcommand)]
    Call(call::Call),
    /// Show or forget what is kept of agent sessions, for calls
    #[command(subcommand)]
    Context(context::Context),
    /// Open the web panel: who is waiting, what is playing and what was said
    Panel(panel::Panel),
    /// Show who needs you and what is wrong; --verbose adds processes and sockets
    Status {
        /// Only who is waiting, in one short line for a status bar
        #[arg(long)]
        line: bool,
    },
    /// Try the voice and the speaker, and say how to mend what fails
    Doctor,
    /// Read and change settings
    #[command(subcommand)]
    Config(config::Config),
    /// List, download and delete voices and recognition models
    #[command(subcommand)]
    Models(library::Models),
    /// List the speakers and microphones
    Devices,
    /// Look at or empty the audio cache
    #[command(subcommand)]
    Cache(library::Cache),
    /// Start, stop, install or look at the daemon
    #[command(subcommand)]
    Daemon(daemon::Daemon),
    /// Change how much goes into the log, at once
    Log {
        #[arg(value_parser = ["info", "debug"], ignore_case = true)]
        level: String,
    },
    /// Take an agent host's event as JSON on stdin (only --host generic can fail)
    Hook {
        /// The event's name, for a payload that lacks it
        event: Option<String>,
        /// Whose payload it is, or generic for any other agent or script [default: claude]
        #[arg(long)]
        host: Option<String>,
    },
    /// Serve the `mic` tools to an agent host, over MCP on stdio
    Mcp,
    /// Run one of the plugin's commands for an agent session; exits 1 if it needs the model
    #[command(hide = true)]
    Slash {
        #[arg(long)]
        session: Option<String>,
        #[arg(required = true, allow_hyphen_values = true, trailing_var_arg = true)]
        words: Vec<String>,
    },
    /// Print a completion script for a shell
    Completions {
        /// [default: the one in $SHELL]
        shell: Option<clap_complete::Shell>,
    },
    /// Write a man page for each command into a folder
    #[command(hide = true)]
    ManPages { folder: std::path::PathBuf },
    /// Print the version
    Version,
}

pub(crate) fn run() -> ExitCode {
    let is_say = std::env::args_os().take_while(|word| word != "run").any(|word| word == "say");
    let words = std::env::args_os().enumerate().map(|(at, word)| match word.to_str() {
        // A list item is text, though it begins as a flag does.
        Some(item) if is_say && item.starts_with("- ") => format!(" {item}").into(),
        // punt-vox's spelling.
        Some("--show-completion") if at == 1 => "completions".into(),
        _ => word,
    });
    let matches = groups::with_grouped_help(Arguments::command()).try_get_matches_from(words);
    let Arguments { command, output } =
        match matches.and_then(|it| Arguments::from_arg_matches(&it)) {
            Ok(arguments) => arguments,
            Err(error) => return output::usage(&error),
        };
    // Ctrl-C and the exit code are the command's own.
    if let Command::Run(run) = command {
        return run.run();
    }
    let finished = crate::runtime().map_err(Fault::from).and_then(|runtime| {
        let finished = runtime.block_on(async {
            tokio::select! {
                biased;
                // Dropping the command closes its streams, which stops its speech.
                Ok(()) = tokio::signal::ctrl_c() => Ok(None),
                reply = start(command, output) => reply.map(Some),
            }
        });
        // A read of stdin may still be waiting.
        runtime.shutdown_background();
        finished
    });
    match finished {
        Ok(Some(reply)) => output.print(&reply),
        Ok(None) => ExitCode::from(INTERRUPTED),
        Err(fault) => output.print(&Reply::from(fault)),
    }
}

async fn start(command: Command, output: Output) -> Result<Reply, Fault> {
    let clients = Clients::new(Workspace::here()?);
    let level =
        if output.verbose { LogLevel::Debug } else { clients.settings.get(&keys::LOG_LEVEL) };
    log::init(&clients.home, "vox", level);
    dispatch(command, clients, output).instrument(log::command_span("cli")).await
}

async fn dispatch(command: Command, clients: Clients, output: Output) -> Result<Reply, Fault> {
    tracing::debug!("started");
    match command {
        Command::Say(say) => say.run(clients, output).await,
        Command::Hush => speech::hush(&clients).await,
        Command::Again { no_wait } => speech::again(&clients, no_wait, output).await,
        Command::History(history) => history.run(&clients, output).await,
        Command::Listen(listen) => listen.run(&clients, output).await,
        Command::Transcribe { file } => listen::transcribe(&clients, &file, output).await,
        Command::Enable { global } => repo::enable(&clients, global).await,
        Command::Disable { purge, global } => repo::disable(&clients, purge, global).await,
        Command::Snooze { length } => speech::snooze(&clients, length).await,
        Command::Choice(choice) => choice.run(clients).await,
        Command::Programs(programs) => programs.run(&clients, output).await,
        Command::Setup(setup) => setup.run(clients, output).await,
        Command::Install(install) => install.run(&clients).await,
        Command::Remote(remote) => remote.run(&clients, output).await,
        Command::Launcher(launcher) => launcher.run(&clients).await,
        Command::Mcp => mcp::serve().await.map(|()| Reply::nothing()),
        Command::Slash { session, words } => {
            let mut own = AgentSession::of_parent();
            own.id = session.unwrap_or(own.id);
            let line = mcp::slash::run(&clients, own, &words.join(" ")).await;
            Ok(Reply::new(&json!({ "line": line }), line.clone().unwrap_or_default())
                .failed_if(line.is_none()))
        }
        Command::Call(call) => call.run(&clients, output).await,
        Command::Context(context) => context.run(&clients).await,
        Command::Panel(panel) => panel.run(&clients, output).await,
        Command::Voiceprint(it) => it.run(&clients, output).await,
        Command::Phone(phone) => phone.run(&clients, output).await,
        Command::Inbox(inbox) => inbox.run(&clients, output).await,
        Command::Status { line: true } => Ok(inbox::line(clients).await),
        Command::Status { line: false } => Ok(status::status(&clients, output).await),
        Command::Doctor => Ok(status::doctor(&clients).await),
        Command::Config(config) => config.run(&clients).await,
        Command::Models(models) => {
            crate::daemon::unshared_variables(&clients.home).inspect(|it| output::warn(it));
            models.run(&clients, output).await
        }
        Command::Devices => library::devices(&clients).await,
        Command::Cache(cache) => cache.run(&clients).await,
        Command::Daemon(daemon) => daemon.run(&clients).await,
        Command::Log { level } => {
            let level = level.to_lowercase();
            services::set_log_level(&clients, &level).await?;
            let text = format!("Logging at {level} to {}.", clients.home.log_file().display());
            Ok(Reply::new(&json!({ "log_level": level }), text))
        }
        // Neither gets this far.
        Command::Hook { .. } | Command::Run(_) => Ok(Reply::nothing()),
        Command::Completions { shell } => Ok(completions(shell)),
        Command::ManPages { folder } => {
            clap_mangen::generate_to(Arguments::command(), folder)?;
            Ok(Reply::nothing())
        }
        Command::Version => {
            Ok(Reply::new(&json!({ "version": VERSION }), format!("vox {VERSION}")))
        }
    }
}

fn completions(shell: Option<clap_complete::Shell>) -> Reply {
    let shell = shell.or_else(clap_complete::Shell::from_env).unwrap_or(clap_complete::Shell::Bash);
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "vox", &mut script);
    let script = String::from_utf8_lossy(&script);
    Reply::new(&json!({ "shell": shell.to_string(), "script": script }), script)
}

/// As in "a, b or c".
fn one_of<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let listed = Vec::from_iter(names).join(", ");
    listed.rsplit_once(", ").map_or(listed.clone(), |(others, last)| format!("{others} or {last}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_command_line_is_consistent() {
        Arguments::command().debug_assert();
    }
}
