//! Runs `vox`, for what only the gateway knows: panes, and the way to a dev box's launcher.

use std::collections::HashMap;
use std::process::Stdio;

use serde_json::Value;
use vox_proto::runtime::Failure;

use crate::{Context, Fault, Reason};

/// A user's variables. With none, the daemon's own count.
pub type Variables = HashMap<String, String>;

/// Returns what it prints with `--json`.
pub async fn run_vox(
    context: &Context,
    variables: &Variables,
    words: &[String],
) -> Result<Value, Fault> {
    let beside = vox_platform::program_beside(&std::env::current_exe()?, "vox");
    let mut vox =
        tokio::process::Command::new(if beside.is_file() { beside } else { "vox".into() });
    if !variables.is_empty() {
        vox.env_clear().envs(variables);
    }
    vox.envs(context.home().variables()).arg("--json").args(words);
    let ran = vox.stdin(Stdio::null()).kill_on_drop(true).output().await?;
    let printed: Value = serde_json::from_slice(&ran.stdout).unwrap_or_default();
    match printed["reason"].as_str().zip(printed["error"].as_str()) {
        _ if ran.status.success() => Ok(printed),
        Some((reason, message)) => {
            Err(Failure { reason: reason.into(), message: message.into() }.into())
        }
        None => {
            Err(Reason::Internal.because("`vox` failed, and did not say why. Run `vox doctor`."))
        }
    }
}
