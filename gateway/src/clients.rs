//! The way to the services from a workspace. Unless it is passive, it starts missing ones.

use std::ops::{Deref, DerefMut};
use std::path::Path;
use std::time::Duration;

use vox_proto::conversation::ConversationServiceClient;
use vox_proto::playback::PlaybackServiceClient;
use vox_proto::programs::ProgramsServiceClient;
use vox_proto::synth::SynthServiceClient;
use vox_runtime::{Connection, Connections, Fault, Reason, Service};

use crate::daemon;
use crate::workspace::Workspace;

/// Asking a service for its status should not hang on one that is frozen.
pub(crate) const STATUS_TIMEOUT: Duration = Duration::from_secs(4);

#[derive(Clone)]
pub(crate) struct Clients {
    pub(crate) workspace: Workspace,
    /// Set if it is passive.
    cached: Option<Connections>,
}

impl Deref for Clients {
    type Target = Workspace;

    fn deref(&self) -> &Workspace {
        &self.workspace
    }
}

impl DerefMut for Clients {
    fn deref_mut(&mut self) -> &mut Workspace {
        &mut self.workspace
    }
}

impl Clients {
    pub(crate) fn new(workspace: Workspace) -> Self {
        Self { workspace, cached: None }
    }

    pub(crate) fn at(folder: &Path) -> Result<Self, Fault> {
        Workspace::at(folder).map(Self::new)
    }

    /// From here on it starts nothing, has a short deadline, and keeps its connections.
    pub(crate) fn passive(mut self) -> Self {
        self.settings = self.store.load();
        Self { cached: Some(Connections::default()), ..self }
    }

    /// Those of `services` that belong in this home.
    pub(crate) fn local(&self, services: &[Service]) -> Result<Vec<Service>, Fault> {
        let mut local = Vec::new();
        for service in services {
            local.extend(self.endpoint(*service)?.is_local().then_some(*service));
        }
        Ok(local)
    }

    /// If one of `needed` is missing here, starts it and every other that is, in one process.
    pub(crate) async fn need(&self, needed: &[Service]) -> Result<(), Fault> {
        if self.cached.is_some() {
            for service in needed {
                self.running(*service).await?;
            }
            return Ok(());
        }
        if daemon::are_ready(&self.home, &self.local(needed)?).await {
            return Ok(());
        }
        let local: Vec<Service> =
            Service::ALL.into_iter().filter(|it| self.is_local(*it)).collect();
        daemon::start(&self.home, &local).await
    }

    /// A connection that starts nothing.
    pub(crate) fn connection(&self, service: Service) -> Result<Connection, Fault> {
        let endpoint = self.endpoint(service)?;
        match &self.cached {
            Some(cached) => Ok(cached.to(&endpoint)?.with_deadline(STATUS_TIMEOUT)),
            None => Connection::new(&endpoint),
        }
    }

    /// A connection to a service, which is started first if it belongs here and is missing.
    pub(crate) async fn reach(&self, service: Service) -> Result<Connection, Fault> {
        self.need(&[service]).await?;
        self.connection(service)
    }

    pub(crate) async fn synth(&self) -> Result<SynthServiceClient<Connection>, Fault> {
        self.reach(Service::Synth).await.map(SynthServiceClient::new)
    }

    pub(crate) async fn conversation(
        &self,
    ) -> Result<ConversationServiceClient<Connection>, Fault> {
        self.reach(Service::Conversation).await.map(ConversationServiceClient::new)
    }

    pub(crate) async fn playback(&self) -> Result<PlaybackServiceClient<Connection>, Fault> {
        self.reach(Service::Playback).await.map(PlaybackServiceClient::new)
    }

    pub(crate) async fn programs(&self) -> Result<ProgramsServiceClient<Connection>, Fault> {
        self.reach(Service::Programs).await.map(ProgramsServiceClient::new)
    }

    /// A connection with a short deadline, or `None` for a local service that is not running.
    pub(crate) async fn if_running(&self, service: Service) -> Result<Option<Connection>, Fault> {
        if self.endpoint(service)?.is_local() && !daemon::is_listening(&self.home, service).await {
            return Ok(None);
        }
        Ok(Some(self.connection(service)?.with_deadline(STATUS_TIMEOUT)))
    }

    /// A connection, or the fault that says that a local service is not running.
    pub(crate) async fn running(&self, service: Service) -> Result<Connection, Fault> {
        let absent = || Reason::ServiceUnavailable.because(format!("{service} is not running."));
        self.if_running(service).await?.ok_or_else(absent)
    }
}
