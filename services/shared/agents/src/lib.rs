//! What running an agent program takes: its variables, what it must not read, and its JSON.

mod environment;
mod hidden;
mod json;
mod version;

use std::path::Path;

pub use environment::Environment;
pub use hidden::hidden;
pub use json::read_json;
pub use version::check_version;

/// What holds the user's login to Claude Code, and its own settings.
///
/// Not all of `CLAUDE_*`, as a session that runs `vox` has its own there.
pub const CLAUDE_VARIABLES: &str = "ANTHROPIC_* CLAUDE_CONFIG_DIR CLAUDE_CODE_OAUTH_TOKEN \
    CLAUDE_CODE_USE_* CLAUDE_CODE_DISABLE_* DISABLE_* AWS_PROFILE AWS_REGION CLOUD_ML_REGION";
/// The same for pi.
pub const PI_VARIABLES: &str = "PI_CODING_AGENT_DIR PI_OFFLINE PI_SKIP_VERSION_CHECK PI_TELEMETRY \
    ANTHROPIC_* GEMINI_API_KEY OPENROUTER_API_KEY";

/// A file of `plugin/` that runs `program` wherever it ran the `vox` on PATH.
pub fn running(program: &str, text: &str) -> String {
    let quoted = serde_json::Value::from(program);
    text.replace(r#""command": "vox""#, &format!(r#""command": {quoted}"#))
        .replace(r#"VOX = "vox""#, &format!("VOX = {quoted}"))
}

/// One of Claude Code's permission rules, for an absolute path and a pattern to follow it.
pub fn claude_rule(tool: &str, path: &Path, ending: &str) -> String {
    // A second slash makes a path absolute. The rest is a gitignore pattern.
    let escape = |c| "\\*?[]".contains(c).then_some('\\').into_iter().chain([c]);
    let pattern: String = path.to_string_lossy().chars().flat_map(escape).collect();
    format!("{tool}(/{pattern}{ending})")
}
