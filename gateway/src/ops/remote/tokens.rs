//! Tokens for boxes that come over the network.

use std::path::PathBuf;

use secrecy::ExposeSecret;
use serde::Serialize;
use vox_runtime::{Fault, Grant, Reason, Scope, Tokens, tls};

use crate::workspace::Workspace;

#[derive(Serialize)]
pub(crate) struct Paired {
    pub(crate) token: String,
    pub(crate) name: String,
    pub(crate) scopes: Vec<Scope>,
}

pub(crate) fn pair(
    workspace: &Workspace,
    name: Option<String>,
    scopes: Vec<Scope>,
) -> Result<Paired, Fault> {
    // A name that came round again would inherit another box's history.
    let name = name.unwrap_or_else(|| format!("box-{:06x}", fastrand::u32(..1 << 24)));
    let supplied = std::env::var_os("VOXD_TLS_CERT").filter(|path| !path.is_empty());
    let pin = tls::pin_to_pair(&workspace.home, supplied.map(PathBuf::from))?;
    let token = Tokens::of(&workspace.home).pair(&name, &scopes, pin)?;
    Ok(Paired { token: token.expose_secret().into(), name, scopes })
}

pub(crate) fn list(workspace: &Workspace) -> Result<Vec<Grant>, Fault> {
    Tokens::of(&workspace.home).list()
}

pub(crate) fn revoke(workspace: &Workspace, name: &str) -> Result<(), Fault> {
    if Tokens::of(&workspace.home).revoke(name)? {
        return Ok(());
    }
    Err(Reason::UnknownBox
        .because(format!("There is no box named {name:?}. Run `vox tokens` to see their names.")))
}
