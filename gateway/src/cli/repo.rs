//! `vox enable` and `vox disable`.

use serde_json::json;
use vox_runtime::Fault;

use super::output::Reply;
use crate::clients::Clients;
use crate::ops::enable;

pub(super) async fn enable(clients: &Clients, global: bool) -> Result<Reply, Fault> {
    if global {
        enable::set_everywhere(clients, true)?;
        let text = "Agents now speak in every repo. `vox disable` in one silences it.";
        return Ok(Reply::new(&json!({ "enabled": true, "global": true }), text));
    }
    let enabled = enable::enable(clients).await?;
    let mut text = format!("Agents now speak in {}.\n", enabled.repo.display());
    if enabled.skipped.is_empty() {
        text += "Vox's files there are .punt-labs/vox/ and one line of CLAUDE.md.\n";
    }
    text += &enabled.provider_proposal.detail;
    Ok(Reply::new(&enabled, text).remark(enabled.skipped.clone()))
}

pub(super) async fn disable(clients: &Clients, purge: bool, global: bool) -> Result<Reply, Fault> {
    if global {
        enable::set_everywhere(clients, false)?;
        let text = "Agents now speak only in repos that were enabled by name.";
        return Ok(Reply::new(&json!({ "enabled": false, "global": true }), text));
    }
    let disabled = enable::disable(clients, purge).await?;
    Ok(Reply::new(&disabled, format!("Agents are now silent in {}.", disabled.repo.display()))
        .remark(disabled.skipped.clone()))
}
