//! One folder at one moment: its repo, the Vox home, and the settings that hold there.

mod start_folder;

use std::path::{Path, PathBuf};

use vox_proto::runtime as wire;
use vox_proto::synth::Voicing;
use vox_runtime::{Endpoint, Fault, Home, Service};
use vox_settings::{Repo, Setting, Snapshot, Store, keys};

pub(crate) use self::start_folder::Stage;

#[derive(Clone)]
pub(crate) struct Workspace {
    pub(crate) home: Home,
    pub(crate) store: Store,
    pub(crate) settings: Snapshot,
    pub(crate) folder: PathBuf,
    /// Whether its session's checkout had turned itself on or off, if that has been removed.
    last_switch: Option<bool>,
}

impl Workspace {
    pub(crate) fn here() -> Result<Self, Fault> {
        Self::at(&std::env::current_dir().unwrap_or_else(|_| "/".into()))
    }

    pub(crate) fn at(folder: &Path) -> Result<Self, Fault> {
        Ok(Self::of(Home::from_env()?, folder))
    }

    pub(crate) fn of(home: Home, folder: &Path) -> Self {
        let store = Store { repo: Repo::find(folder), ..home.store() };
        Self { settings: store.load(), home, store, folder: folder.into(), last_switch: None }
    }

    /// With the user's own settings alone.
    pub(crate) fn outside_any_repo(self) -> Self {
        let store = self.home.store();
        Self { settings: store.load(), store, ..self }
    }

    pub(crate) fn repo(&self) -> Option<&Repo> {
        self.store.repo.as_ref()
    }

    /// The repo's name or, outside any repo, the folder's.
    pub(crate) fn project(&self) -> String {
        let folder = || self.folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        self.repo().map_or_else(folder, Repo::project)
    }

    /// The top of the repo or, outside any repo, the folder.
    pub(crate) fn root(&self) -> &Path {
        self.repo().map_or(&self.folder, Repo::root)
    }

    pub(crate) fn endpoint(&self, service: Service) -> Result<Endpoint, Fault> {
        Endpoint::find(service, &self.home, &self.settings)
    }

    pub(crate) fn is_local(&self, service: Service) -> bool {
        self.endpoint(service).is_ok_and(|endpoint| endpoint.is_local())
    }

    /// Where a request tells `service` to sound. Only its owner may, and others use its speakers.
    pub(crate) fn playback_for(&self, service: Service) -> Result<Option<wire::Endpoint>, Fault> {
        let playback = self.endpoint(Service::Playback)?;
        Ok(self.endpoint(service)?.is_owners().then(|| playback.to_wire()))
    }

    pub(crate) fn is_enabled(&self) -> bool {
        let repo = self.repo();
        let everywhere =
            self.settings.get(&keys::EVERY_REPO) && !repo.is_some_and(Repo::has_opted_out);
        self.last_switch
            .unwrap_or_else(|| everywhere || repo.is_some_and(|repo| repo.enabled_by().is_some()))
    }

    pub(crate) fn is_muted(&self) -> bool {
        self.settings.get(&keys::MUTE)
    }

    /// The voice that is in force.
    pub(crate) fn voicing(&self) -> Voicing {
        vox_runtime::voicing(&self.settings)
    }

    pub(crate) fn value(&self, setting: &Setting) -> String {
        self.settings.lookup(setting).0.into()
    }
}
