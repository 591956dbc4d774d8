//! Running a manager's own command.

use std::process::Stdio;
use std::time::Duration;

use vox_runtime::{Fault, Reason};

/// Longer than a manager gives a unit to stop.
const COMMAND_TIMEOUT: Duration = Duration::from_secs(30);

/// What it printed or, if it failed, a fault that quotes it and ends with `advice`.
pub(super) async fn run(program: &str, words: &[&str], advice: &str) -> Result<String, Fault> {
    let output =
        crate::command(program).args(words).stdin(Stdio::null()).kill_on_drop(true).output();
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
    Err(Reason::InstallFailed.because(format!("`{program} {words}` failed ({why}). {advice}")))
}
