//! Running a manager's own command.

use std::process::Stdio;
use std::time::Duration;

use super::Error;

/// Longer than a manager gives a unit to stop.
const COMMAND_TIMEOUT: Duration = Duration::from_secs(30);

/// What it printed or, if it failed, a fault that quotes it and ends with `advice`.
pub(super) async fn run(program: &str, words: &[&str], advice: &str) -> Result<String, Error> {
    let mut command = tokio::process::Command::new(program);
    // It has no use for a key or a token.
    let is_secret = |name: &str| name.contains("_KEY") || name.contains("_TOKEN");
    command.env_clear().envs(std::env::vars_os().filter(|it| !is_secret(&it.0.to_string_lossy())));
    let output = command.args(words).stdin(Stdio::null()).kill_on_drop(true).output();
    let why = match tokio::time::timeout(COMMAND_TIMEOUT, output).await {
        Ok(Ok(output)) if output.status.success() => {
            return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
        }
        Ok(Ok(output)) if output.stderr.is_empty() => output.status.to_string(),
        Ok(Ok(output)) => String::from_utf8_lossy(&output.stderr).trim().into(),
        Ok(Err(error)) => error.to_string(),
        Err(_) => format!("no answer within {COMMAND_TIMEOUT:?}"),
    };
    let words = words.join(" ");
    Err(Error(format!("`{program} {words}` failed ({why}). {advice}")))
}
