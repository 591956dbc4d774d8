//! Turning agents' voices on and off, in a repo or everywhere.

mod files;
mod proposal;

use std::path::PathBuf;

use serde::Serialize;
use vox_runtime::{Fault, Reason};
use vox_settings::{Origin, Place, Repo, keys};

use self::proposal::Proposal;
use super::Vox;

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

impl Vox {
    pub(crate) fn is_enabled(&self) -> bool {
        let repo = self.store.repo.as_ref();
        let everywhere =
            self.settings.get(&keys::EVERY_REPO) && !repo.is_some_and(Repo::has_opted_out);
        self.last_switch
            .unwrap_or_else(|| everywhere || repo.is_some_and(|repo| repo.enabled_by().is_some()))
    }

    pub(crate) async fn enable(&self) -> Result<Enabled, Fault> {
        let repo = self.repo()?;
        let stored = self.store.load();
        // A level that the user chose for every repo is left to apply here too.
        if stored.lookup(&keys::NOTIFY.setting).1 == Origin::Default
            || stored.get(&keys::NOTIFY) == keys::Notify::Off
        {
            self.store.save(Place::Repo, &keys::NOTIFY.setting, "y")?;
        }
        let skipped = files::add(repo)?;
        let provider_proposal = self.propose_provider().await;
        Ok(Enabled {
            enabled: true,
            repo: repo.root().into(),
            marker: repo.marker(),
            provider_proposal,
            skipped,
        })
    }

    pub(crate) async fn disable(&self, purge: bool) -> Result<Disabled, Fault> {
        let repo = self.repo()?;
        let skipped = files::remove(repo, purge)?;
        // It is still on if every repo is, or if it borrows the marker of another checkout.
        if self.is_enabled() {
            files::opt_out(repo)?;
        }
        // The repo is off whether or not the daemon can be told.
        let _ = self.drop_sessions().await;
        Ok(Disabled {
            enabled: false,
            purged: purge,
            repo: repo.root().into(),
            marker: repo.marker(),
            skipped,
        })
    }

    pub(crate) fn enable_everywhere(&self, on: bool) -> Result<(), Fault> {
        self.store.save(Place::User, &keys::EVERY_REPO.setting, if on { "y" } else { "" })?;
        Ok(())
    }

    /// Keeps a file that is one user's own out of git, in a repo that was never enabled too.
    pub(super) fn ignore_local_file(&self) -> Result<(), Fault> {
        Ok(files::ignore(self.repo()?)?)
    }

    fn repo(&self) -> Result<&Repo, Fault> {
        let not_here = || {
            Reason::NotARepo
                .because("This folder is not in a git repo. Run it in one, or add --global.")
        };
        self.store.repo.as_ref().ok_or_else(not_here)
    }
}
