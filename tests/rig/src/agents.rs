//! The real agent programs, as `tests/hosts/tools.sh` installed them, talking to a scripted model.

mod codex_daemon;
mod model;
mod setup;
mod terminal;
mod wire;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

pub use self::codex_daemon::CodexDaemon;
pub use self::model::{Model, Reply};
pub use self::terminal::Terminal;
use crate::Home;
use crate::machine::on_path;

/// All that a home with agents takes from the machine's own PATH.
const TOOLS: [&str; 11] =
    ["bash", "cat", "cp", "env", "espeak-ng", "git", "grpcurl", "sh", "sleep", "tmux", "touch"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agent {
    Claude,
    Codex,
    Copilot,
    Opencode,
    Opencode2,
    Pi,
    Qwen,
    Gemini,
}

impl Agent {
    /// Its program's name, and Vox's name for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Copilot => "copilot",
            Self::Opencode | Self::Opencode2 => "opencode",
            Self::Pi => "pi",
            Self::Qwen => "qwen",
            Self::Gemini => "gemini",
        }
    }

    /// Its own interface, for a [`Terminal`].
    pub fn interactive(self, home: &Home, folder: &Path) -> Command {
        let mut command = self.command(home, folder);
        command.args(match self {
            // The usual mode has the model judge each call.
            Self::Claude => &["--permission-mode", "manual"][..],
            Self::Codex => &["--no-daemon"],
            Self::Qwen => &["--approval-mode", "default"],
            Self::Copilot | Self::Gemini => &[],
            Self::Opencode | Self::Opencode2 | Self::Pi => &[],
        });
        command
    }

    /// One turn, and then it exits.
    pub fn headless(self, home: &Home, folder: &Path, prompt: &str) -> Command {
        let mut command = self.command(home, folder);
        command.args(match self {
            Self::Claude => &["--permission-mode", "manual", "-p"][..],
            // There is no dialog here in which to trust them.
            Self::Codex => &["exec", "--dangerously-bypass-hook-trust"],
            Self::Opencode | Self::Opencode2 => &["run"],
            Self::Pi | Self::Copilot | Self::Gemini => &["-p"],
            // In any stricter mode a script's run has no shell, whatever the rules.
            Self::Qwen => &["--approval-mode", "yolo", "-p"],
        });
        command.arg(prompt);
        command
    }

    /// With no arguments yet.
    pub fn command(self, home: &Home, folder: &Path) -> Command {
        let mut command = home.command(home.path("bin").join(self.name()));
        command.current_dir(folder);
        command
    }

    /// Each program that it needs on PATH, and where that is among its packages.
    fn programs(self) -> Vec<(&'static str, String)> {
        let own = match self {
            Self::Claude => "claude/claude".into(),
            Self::Copilot => "copilot/copilot".into(),
            Self::Codex => {
                format!("codex/vendor/{}-unknown-linux-musl/bin/codex", env::consts::ARCH)
            }
            Self::Opencode | Self::Opencode2 => "opencode/bin/opencode".into(),
            Self::Pi => "@earendil-works/pi-coding-agent/dist/bundle/cli.js".into(),
            Self::Qwen => "@qwen-code/qwen-code/cli-entry.js".into(),
            Self::Gemini => "@google/gemini-cli/bundle/gemini.js".into(),
        };
        // They share the one that is installed with pi.
        let node = matches!(self, Self::Pi | Self::Qwen | Self::Gemini)
            .then(|| ("node", "../../pi/node_modules/node/bin/node".into()));
        [(self.name(), own)].into_iter().chain(node).collect()
    }
}

/// Gives `home` these agents and no others, trusting these folders, and returns their model.
///
/// A daemon has them too only if it starts after this.
pub fn provide(home: &mut Home, agents: &[Agent], trusted: &[&Path]) -> Model {
    let (model, bin) = (Model::start(), home.path("bin"));
    fs_err::create_dir_all(&bin).expect("a folder");
    let link = |name: &str, program: PathBuf| {
        assert!(program.is_file(), "{} is missing", program.display());
        if !bin.join(name).exists() {
            fs_err::os::unix::fs::symlink(program, bin.join(name)).expect("a link");
        }
    };
    TOOLS.iter().for_each(|tool| link(tool, on_path(tool)));
    for agent in agents {
        let root =
            env::var_os("VOX_TEST_AGENTS").expect("VOX_TEST_AGENTS is set, as by tests/run.sh");
        let folder = if *agent == Agent::Opencode2 { "opencode2" } else { agent.name() };
        let packages = Path::new(&root).join(folder).join("node_modules");
        agent.programs().into_iter().for_each(|(name, path)| link(name, packages.join(path)));
        setup::configure(*agent, home, &model.url(), trusted);
    }
    home.set("SHELL", bin.join("bash"));
    home.set("PATH", bin);
    home.set("TMPDIR", home.path(""));
    // Whatever an agent would fetch from elsewhere is refused by the model's server.
    home.set("HTTPS_PROXY", model.url());
    home.set("NO_PROXY", "127.0.0.1,localhost");
    model
}
