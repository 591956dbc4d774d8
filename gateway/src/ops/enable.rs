//! Turning agents' voices on and off, in a repo or everywhere.

mod files;
mod proposal;

use std::path::PathBuf;

use serde::Serialize;
use vox_runtime::{Fault, Reason};
use vox_settings::{Origin, Place, Repo, keys};

use self::proposal::Proposal;
use super::sessions;
use crate::clients::Clients;
use crate::workspace::Workspace;

#[derive(Serialize)]
pub(crate) struct Enabled {
    enabled: bool,
    pub(crate) repo: PathBuf,
    marker: PathBuf,
    pub(crate) provider_proposal: Proposal,
    /// Why a file that speech does not depend on was left as it was.
    pub(crate) skipped: Vec<String>,
}

#[derive(Serialize)]
pub(crate) struct Disabled {
    enabled: bool,
    purged: bool,
    pub(crate) repo: PathBuf,
    marker: PathBuf,
    pub(crate) skipped: Vec<String>,
}

pub(crate) async fn enable(clients: &Clients) -> Result<Enabled, Fault> {
    let repo = repo(clients)?;
    let stored = clients.store.load();
    // A level that the user chose for every repo is left to apply here too.
    if stored.lookup(&keys::NOTIFY.setting).1 == Origin::Default
        || stored.get(&keys::NOTIFY) == keys::Notify::Off
    {
        clients.store.save(Place::Repo, &keys::NOTIFY.setting, "y")?;
    }
    let skipped = files::add(repo)?;
    let provider_proposal = proposal::propose(clients).await;
    let (repo, marker) = (repo.root().into(), repo.marker());
    Ok(Enabled { enabled: true, repo, marker, provider_proposal, skipped })
}

pub(crate) async fn disable(clients: &Clients, purge: bool) -> Result<Disabled, Fault> {
    let repo = repo(clients)?;
    let skipped = files::remove(repo, purge)?;
    // It is still on if every repo is, or if it borrows the marker of another checkout.
    if clients.is_enabled() {
        files::opt_out(repo)?;
    }
    // The repo is off whether or not the daemon can be told.
    let _ = sessions::end_those_here(clients).await;
    let (repo, marker) = (repo.root().into(), repo.marker());
    Ok(Disabled { enabled: false, purged: purge, repo, marker, skipped })
}

pub(crate) fn set_everywhere(workspace: &Workspace, on: bool) -> Result<(), Fault> {
    workspace.store.save(Place::User, &keys::EVERY_REPO.setting, if on { "y" } else { "" })?;
    Ok(())
}

/// Keeps a file that is one user's own out of git, in a repo that was never enabled too.
pub(super) fn ignore_local_file(workspace: &Workspace) -> Result<(), Fault> {
    Ok(files::ignore(repo(workspace)?)?)
}

fn repo(workspace: &Workspace) -> Result<&Repo, Fault> {
    let not_here = || {
        Reason::NotARepo
            .because("This folder is not in a git repo. Run it in one, or add --global.")
    };
    workspace.repo().ok_or_else(not_here)
}
