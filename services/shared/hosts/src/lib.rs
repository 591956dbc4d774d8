//! The agent hosts. Each has a module of its own, and a row in [`AGENTS`].

mod abilities;
mod claude;
mod codex;
mod copilot;
mod cursor;
mod desktop;
mod environment;
mod gemini;
pub mod generic;
mod hidden;
pub mod hooks;
pub mod install;
mod json;
pub mod launch;
mod opencode;
mod pi;
mod qwen;
pub mod typing;
mod version;

pub use self::abilities::{Abilities, Dialogs, NextPrompt};
pub use self::claude::{Claude, rule as claude_rule};
pub use self::environment::Environment;
pub use self::hidden::hidden;
use self::hooks::Hooks;
use self::install::Host;
pub use self::json::{json_problem, read_json, schema_of};
use self::launch::Launch;
pub use self::pi::Pi;
use self::version::Versions;
pub use self::version::check_version;

/// The first is the one meant when a hook names none.
pub static AGENTS: &[&dyn Agent] = &[
    &Claude,
    &codex::Codex,
    &opencode::Opencode,
    &Pi,
    &copilot::Copilot,
    &qwen::Qwen,
    &gemini::Gemini,
    &cursor::Cursor,
];

/// A host whose program runs sessions. The program has the host's name.
pub trait Agent: Host + Hooks + Launch {
    fn abilities(&self) -> Abilities;

    /// The releases that `install`, `doctor` and `launch` accept.
    fn versions(&self) -> Versions;

    /// Where it keeps its login, under the user's home. No launched agent may read that.
    fn login_file(&self) -> &'static str;

    /// Where it installs itself under the user's home, if a service's PATH tends to lack that.
    fn program_folder(&self) -> Option<&'static str> {
        None
    }
}

/// All that Vox can be installed in.
pub fn hosts() -> impl DoubleEndedIterator<Item = &'static dyn Host> {
    AGENTS.iter().map(|agent| *agent as &dyn Host).chain([&desktop::Desktop as &dyn Host])
}

pub fn agent(name: &str) -> Option<&'static dyn Agent> {
    AGENTS.iter().copied().find(|agent| agent.name().eq_ignore_ascii_case(name.trim()))
}

/// Of those that can be launched.
pub fn agent_names() -> impl Iterator<Item = &'static str> + Clone {
    AGENTS.iter().filter(|agent| agent.abilities().launching).map(|agent| agent.name())
}

/// A file of `plugin/` that runs `program` wherever it ran the `vox` on PATH.
fn running(program: &str, text: &str) -> String {
    let quoted = serde_json::Value::from(program);
    text.replace(r#""command": "vox""#, &format!(r#""command": {quoted}"#))
        .replace(r#"VOX = "vox""#, &format!("VOX = {quoted}"))
}
