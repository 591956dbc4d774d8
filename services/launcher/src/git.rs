//! Runs git in a user's repo. It blocks.

use std::path::Path;
use std::process::{Command, Stdio};

use vox_hosts::Environment;

/// Returns what it printed, or its complaint.
pub(crate) fn run(
    repo: &Path,
    environment: &Environment,
    words: &[&str],
) -> Result<String, String> {
    let mut git = Command::new(environment.find("git").map_err(|fault| fault.to_string())?);
    git.env_clear().envs(&environment.0).current_dir(repo).stdin(Stdio::null());
    // A repo's hooks would run under no profile.
    git.args(["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"]);
    let output = git.args(words).output().map_err(|error| error.to_string())?;
    let text = |bytes| String::from_utf8_lossy(bytes).trim().to_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}

/// New files count, whatever the user's settings hide.
pub(crate) fn has_changes(tree: &Path, environment: &Environment) -> Result<bool, String> {
    // Looking inside a nested repo would run what its own settings name.
    let status = [
        "--no-optional-locks",
        "status",
        "--porcelain",
        "--untracked-files=normal",
        "--ignore-submodules=dirty",
    ];
    run(tree, environment, &status).map(|changes| !changes.is_empty())
}
