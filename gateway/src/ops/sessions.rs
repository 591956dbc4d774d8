//! The agent sessions as a whole: who waits for what, and quiet for them all.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;
use vox_proto::conversation::{
    ConversationServiceClient, Ended, ListSessionsRequest, ResetVibeRequest, SessionStatus,
    SnoozeRequest, State, handle_event_request::Event,
};
use vox_proto::runtime::Failure;
use vox_proto::synth::Voicing;
use vox_proto::time::{from_timestamp, to_wire};
use vox_runtime::{Fault, Service};
use vox_settings::{Place, Repo};

use super::{filled, word};
use crate::agent_session::{self, AgentSession};
use crate::clients::Clients;

#[derive(Default, Serialize)]
pub(crate) struct Sessions {
    pub(crate) sessions: Vec<Session>,
    pub(crate) quiet_until: Option<Timestamp>,
    /// A machine with no desktop has none, which is nothing wrong.
    pub(crate) banner_failure: Option<String>,
    #[serde(skip)]
    pub(crate) failure: Option<String>,
    #[serde(skip)]
    pub(crate) listening_failure: Option<String>,
}

#[derive(Serialize)]
pub(crate) struct Session {
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) folder: String,
    /// The launcher's id for it, if that started it.
    pub(crate) launch: Option<String>,
    pub(crate) project: String,
    pub(crate) worktree: Option<String>,
    pub(crate) host: String,
    pub(crate) state: String,
    pub(crate) waiting_for: Option<String>,
    pub(crate) since: Option<Timestamp>,
    /// What it has chosen for itself.
    pub(crate) settings: BTreeMap<String, String>,
    held: bool,
    #[serde(skip)]
    pub(crate) is_looked_at: bool,
    #[serde(skip)]
    pub(crate) voicing: Voicing,
}

impl From<SessionStatus> for Session {
    fn from(status: SessionStatus) -> Self {
        let state = word(filled(status.state()).unwrap_or(State::Idle));
        let named = status.session.unwrap_or_default();
        Self {
            id: named.id,
            name: status.name,
            folder: named.folder,
            launch: filled(status.launch),
            project: named.project,
            worktree: filled(named.worktree),
            host: named.host,
            state,
            waiting_for: filled(status.waiting_for),
            since: status.since.and_then(from_timestamp),
            settings: status.settings.into_iter().collect(),
            held: status.held,
            is_looked_at: status.is_looked_at,
            voicing: status.voicing.unwrap_or_default(),
        }
    }
}

/// None, if conversation is not running.
pub(crate) async fn list(clients: &Clients) -> Result<Sessions, Fault> {
    let Some(connection) = clients.if_running(Service::Conversation).await? else {
        return Ok(Sessions::default());
    };
    let mut conversation = ConversationServiceClient::new(connection);
    let listed = conversation.list_sessions(ListSessionsRequest {}).await?.into_inner();
    let told = |lead: &str, failure: Option<Failure>| Some(format!("{lead} {}", failure?.message));
    Ok(Sessions {
        sessions: listed.sessions.into_iter().map(Into::into).collect(),
        quiet_until: listed.quiet_until.and_then(from_timestamp),
        banner_failure: listed.banner_failure.map(|it| it.message),
        failure: told("The last notice was not heard.", listed.failure),
        listening_failure: told(
            "Vox could not listen for your last answer.",
            listed.listening_failure,
        ),
    })
}

/// No more events will come from this checkout's sessions, so what they wait for is let go.
pub(super) async fn end_those_here(clients: &Clients) -> Result<(), Fault> {
    let here = (clients.project(), clients.repo().and_then(Repo::worktree));
    for session in list(clients).await?.sessions {
        if (&session.project, &session.worktree) == (&here.0, &here.1) {
            let agent = AgentSession::new(session.id, &session.host, None);
            // A handover hushes it, and has no farewell.
            let ended = agent.event(clients, Event::Ended(Ended { handing_over: true }));
            agent_session::send_event(clients, ended, Duration::from_secs(2)).await?;
        }
    }
    Ok(())
}

/// Returns when notices will be heard again, unless they are now.
pub(crate) async fn snooze(
    clients: &Clients,
    length: Duration,
) -> Result<Option<Timestamp>, Fault> {
    let request = SnoozeRequest { duration: Some(to_wire(length)) };
    let snoozed = clients.conversation().await?.snooze(request).await?;
    Ok(snoozed.into_inner().quiet_until.and_then(from_timestamp))
}

/// A mood that the user has just stored in `place` must not lose to one that an agent set earlier.
pub(super) async fn reset_vibe(clients: &Clients, place: Place) -> Result<(), Fault> {
    let Some(connection) = clients.if_running(Service::Conversation).await? else { return Ok(()) };
    let project = if place == Place::User { String::new() } else { clients.project() };
    ConversationServiceClient::new(connection).reset_vibe(ResetVibeRequest { project }).await?;
    Ok(())
}
