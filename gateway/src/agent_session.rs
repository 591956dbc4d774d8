//! Acting for one agent session: who it is, its own settings, and its events.

use std::collections::HashMap;
use std::time::{Duration, SystemTime};

use vox_hosts::hooks::ShellSession;
use vox_platform::process;
use vox_proto::conversation::{
    ConversationServiceClient, HandleEventRequest, ListSessionsRequest, Pane, Session,
    SessionStatus, UpdateSessionRequest, handle_event_request::Event,
};
use vox_proto::synth::Voicing;
use vox_runtime::{Fault, Service};
use vox_settings::{Origin, Repo};

use crate::clients::{Clients, STATUS_TIMEOUT};
use crate::workspace::Workspace;

#[derive(Clone, Default)]
pub(crate) struct AgentSession {
    /// Empty where the host does not say, and then its process tells.
    pub(crate) id: String,
    host: String,
    pid: Option<u32>,
    pub(crate) pane: Option<Pane>,
    /// What conversation knows of it, once it has joined.
    pub(crate) status: SessionStatus,
    /// Whether notices were being held then.
    pub(crate) is_quiet: bool,
}

impl AgentSession {
    pub(crate) fn new(id: String, host: &str, pid: Option<u32>) -> Self {
        Self { id, host: host.into(), pid, ..Self::default() }
    }

    /// The session whose shell this is. The first host comes last, as it is the one that starts others.
    pub(crate) fn of_this_shell() -> Option<Self> {
        vox_hosts::AGENTS.iter().rev().find_map(|host| Self::of_shell(*host))
    }

    fn of_shell(host: &dyn vox_hosts::Agent) -> Option<Self> {
        let ShellSession { id, pid } = host.session_of_shell()?;
        Some(Self::new(id, host.name(), pid))
    }

    /// The session of the host that started this process.
    pub(crate) fn of_parent() -> Self {
        // Another host that was started from Claude Code's shell passes that session's variables on.
        let is_parents = |session: &Self| session.pid.is_none() || session.pid == process::parent();
        let mut named = vox_hosts::AGENTS.iter().filter_map(|host| Self::of_shell(*host));
        let own = named.find(|it| !it.id.is_empty() && it.pid.is_some() && is_parents(it));
        let inherited = own
            .or_else(|| Self::of_shell(&vox_hosts::Claude).filter(is_parents))
            .unwrap_or_default();
        Self { pid: process::parent(), ..inherited }
    }

    /// An agent that speaks through its shell has its session's voice, and has spoken for its turn.
    pub(crate) async fn join_this_shell(clients: &mut Clients) -> Result<Option<Self>, Fault> {
        let Some(mut session) = Self::of_this_shell().filter(|_| !clients.is_muted()) else {
            return Ok(None);
        };
        let own = clients.workspace.clone().for_session(&session.id);
        // Where Vox is off, a session is followed only so that a quiet can hold its speech.
        if !own.is_enabled() && !is_quiet(clients).await.unwrap_or(false) {
            return Ok(None);
        }
        clients.workspace = own;
        session.join(clients).await?;
        Ok(Some(session))
    }

    /// Takes on its sound, and adds its own settings to those of `clients`.
    pub(crate) async fn join(&mut self, clients: &mut Clients) -> Result<(), Fault> {
        self.choose(clients, HashMap::new()).await
    }

    /// Changes its own settings, and joins.
    pub(crate) async fn choose(
        &mut self,
        clients: &mut Clients,
        settings: HashMap<String, String>,
    ) -> Result<(), Fault> {
        let request = UpdateSessionRequest { session: Some(self.to_wire(clients)), settings };
        let updated = clients.conversation().await?.update_session(request).await?.into_inner();
        (self.status, self.is_quiet) = (updated.status.unwrap_or_default(), updated.is_quiet);
        clients.settings = clients.store.load();
        clients.settings.add_wire(Origin::Session, &self.status.settings);
        Ok(())
    }

    /// The voice that is in force, with its own sound.
    pub(crate) fn voicing(&self, workspace: &Workspace) -> Voicing {
        Voicing { variant: self.status.variant, ..workspace.voicing() }
    }

    pub(crate) fn event(&self, workspace: &Workspace, event: Event) -> HandleEventRequest {
        HandleEventRequest {
            session: Some(self.to_wire(workspace)),
            event_time: Some(SystemTime::now().into()),
            settings: workspace.settings.to_wire(..Origin::Session),
            overrides: workspace.settings.to_wire(Origin::Environment..),
            event: Some(event),
            ..HandleEventRequest::default()
        }
    }

    fn to_wire(&self, workspace: &Workspace) -> Session {
        Session {
            id: self.id.clone(),
            project: workspace.project(),
            worktree: workspace.repo().and_then(Repo::worktree).unwrap_or_default(),
            host: self.host.clone(),
            host_pid: self.pid.unwrap_or_default(),
            folder: workspace.root().display().to_string(),
            pane: self.pane.clone(),
        }
    }
}

async fn is_quiet(clients: &Clients) -> Result<bool, Fault> {
    let connection = clients.reach(Service::Conversation).await?.with_deadline(STATUS_TIMEOUT);
    let listed =
        ConversationServiceClient::new(connection).list_sessions(ListSessionsRequest {}).await?;
    Ok(listed.get_ref().is_quiet)
}

/// Sends an event to a conversation that is running, and returns its words for the agent.
pub(crate) async fn send_event(
    clients: &Clients,
    mut event: HandleEventRequest,
    time_limit: Duration,
) -> Result<String, Fault> {
    event.playback = clients.playback_for(Service::Conversation)?;
    let connection = clients.connection(Service::Conversation)?.with_deadline(time_limit);
    tracing::debug!("handing over an event");
    Ok(ConversationServiceClient::new(connection).handle_event(event).await?.into_inner().context)
}
