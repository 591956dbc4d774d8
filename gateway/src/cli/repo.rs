//! `vox enable` and `vox disable`.

use serde_json::json;
use vox_runtime::Fault;

use super::output::Reply;
use crate::ops::Vox;

pub(super) async fn enable(vox: &Vox, global: bool) -> Result<Reply, Fault> {
    if global {
        vox.enable_everywhere(true)?;
        let text = "Agents now speak in every repo. `vox disable` in one silences it.";
        return Ok(Reply::new(&json!({ "enabled": true, "global": true }), text));
    }
    let enabled = vox.enable().await?;
    let mut text = format!("Agents now speak in {}.\n", enabled.repo.display());
    if enabled.skipped.is_empty() {
        text += "Vox's files there are .punt-labs/vox/ and one line of CLAUDE.md.\n";
    }
    text += &enabled.provider_proposal.detail;
    Ok(Reply::new(&enabled, text).remark(enabled.skipped.clone()))
}

pub(super) async fn disable(vox: &Vox, purge: bool, global: bool) -> Result<Reply, Fault> {
    if global {
        vox.enable_everywhere(false)?;
        let text = "Agents now speak only in repos that were enabled by name.";
        return Ok(Reply::new(&json!({ "enabled": false, "global": true }), text));
    }
    let disabled = vox.disable(purge).await?;
    Ok(Reply::new(&disabled, format!("Agents are now silent in {}.", disabled.repo.display()))
        .remark(disabled.skipped.clone()))
}
