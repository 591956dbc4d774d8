//! What Vox can be asked to do, whichever face asks. Results are what `--json` prints.

pub(crate) mod agent;
mod audition;
pub(crate) mod call;
pub(crate) mod choices;
pub(crate) mod config;
pub(crate) mod context;
pub(crate) mod doctor;
pub(crate) mod enable;
pub(crate) mod hook_problem;
pub(crate) mod hush;
pub(crate) mod install;
pub(crate) mod launcher;
mod library;
pub(crate) mod listen;
mod microphone;
pub(crate) mod programs;
pub(crate) mod remote;
pub(crate) mod services;
pub(crate) mod session_files;
pub(crate) mod sessions;
pub(crate) mod speech;
pub(crate) mod start_folder;
pub(crate) mod status;
pub(crate) mod utterance;
pub(crate) mod watch;
mod wav;

use std::path::{Path, PathBuf};

use vox_proto::conversation::v1::SessionStatus;
use vox_proto::conversation::v1::conversation_service_client::ConversationServiceClient;
use vox_proto::playback::v1::playback_service_client::PlaybackServiceClient;
use vox_proto::runtime::v1 as wire;
use vox_proto::synth::v1::synth_service_client::SynthServiceClient;
use vox_runtime::{Connection, Endpoint, Fault, Home, Service};
use vox_settings::{Repo, Snapshot, Store};

use self::agent::Agent;
use crate::daemon;

/// Vox as seen from one folder at one moment.
#[derive(Clone)]
pub(crate) struct Vox {
    pub(crate) home: Home,
    pub(crate) store: Store,
    pub(crate) settings: Snapshot,
    folder: PathBuf,
    /// The agent session that it acts for, if any.
    agent: Option<Agent>,
    /// What conversation knows of that session, once it has been asked.
    joined: Option<SessionStatus>,
    /// Whether a snooze or the quiet hours held when that was asked.
    is_quiet: bool,
    /// Whether its session's checkout had turned itself on or off, if that has been removed.
    last_switch: Option<bool>,
    /// Set once it only looks.
    kept: Option<watch::Kept>,
}

impl Vox {
    pub(crate) fn here() -> Result<Self, Fault> {
        Self::at(&std::env::current_dir().unwrap_or_else(|_| "/".into()))
    }

    pub(crate) fn at(folder: &Path) -> Result<Self, Fault> {
        Ok(Self::of(Home::from_env()?, folder))
    }

    fn of(home: Home, folder: &Path) -> Self {
        let store = Store { repo: Repo::find(folder), ..home.store() };
        Self {
            settings: store.load(),
            home,
            store,
            folder: folder.into(),
            agent: None,
            joined: None,
            is_quiet: false,
            last_switch: None,
            kept: None,
        }
    }

    /// With the user's own settings alone.
    pub(crate) fn outside_any_repo(self) -> Self {
        let store = self.home.store();
        Self { settings: store.load(), store, ..self }
    }

    /// The repo's name or, outside any repo, the folder's.
    fn project(&self) -> String {
        let folder = || self.folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        self.store.repo.as_ref().map_or_else(folder, Repo::project)
    }

    /// The top of the repo or, outside any repo, the folder.
    pub(crate) fn root(&self) -> &Path {
        self.store.repo.as_ref().map_or(&self.folder, Repo::root)
    }

    pub(crate) fn endpoint(&self, service: Service) -> Result<Endpoint, Fault> {
        Endpoint::find(service, &self.home, &self.settings)
    }

    /// Where a request tells `service` to sound. Only its owner may, and others use its speakers.
    pub(crate) fn playback_for(&self, service: Service) -> Result<Option<wire::Endpoint>, Fault> {
        let playback = self.endpoint(Service::Playback)?;
        Ok(self.endpoint(service)?.is_owners().then(|| playback.to_wire()))
    }

    /// Whether none of `needed` has to be started or replaced first.
    pub(crate) async fn has_ready(&self, needed: &[Service]) -> Result<bool, Fault> {
        let mut local = Vec::new();
        for service in needed {
            local.extend(self.endpoint(*service)?.is_local().then_some(*service));
        }
        Ok(daemon::are_ready(&self.home, &local).await)
    }

    /// If one of `needed` is missing here, starts it and every other that is, in one process.
    pub(crate) async fn need(&self, needed: &[Service]) -> Result<(), Fault> {
        if self.kept.is_some() {
            for service in needed {
                self.running(*service).await?;
            }
            return Ok(());
        }
        if self.has_ready(needed).await? {
            return Ok(());
        }
        let is_local =
            |service: &Service| self.endpoint(*service).is_ok_and(|endpoint| endpoint.is_local());
        let local: Vec<Service> = Service::ALL.into_iter().filter(is_local).collect();
        daemon::start(&self.home, &local).await
    }

    /// A connection that starts nothing.
    pub(crate) fn connection(&self, service: Service) -> Result<Connection, Fault> {
        match &self.kept {
            Some(kept) => self.kept_connection(kept, service),
            None => Connection::new(&self.endpoint(service)?),
        }
    }

    /// A connection to a service, which is started first if it belongs here and is missing.
    async fn reach(&self, service: Service) -> Result<Connection, Fault> {
        self.need(&[service]).await?;
        self.connection(service)
    }

    async fn synth(&self) -> Result<SynthServiceClient<Connection>, Fault> {
        self.reach(Service::Synth).await.map(SynthServiceClient::new)
    }

    async fn conversation(&self) -> Result<ConversationServiceClient<Connection>, Fault> {
        self.reach(Service::Conversation).await.map(ConversationServiceClient::new)
    }

    async fn playback(&self) -> Result<PlaybackServiceClient<Connection>, Fault> {
        self.reach(Service::Playback).await.map(PlaybackServiceClient::new)
    }
}

/// JSON shows a field that the wire left empty as null.
fn filled(text: String) -> Option<String> {
    Some(text).filter(|text| !text.is_empty())
}
