//! Acting for one agent session: who it is, its own settings, and its events.

use std::collections::HashMap;
use std::time::{Duration, SystemTime};

use vox_hosts::hooks::{ShellSession, clipped};
use vox_platform::process;
use vox_proto::conversation::v1::conversation_service_client::ConversationServiceClient;
use vox_proto::conversation::v1::handle_event_request::Event;
use vox_proto::conversation::v1::{HandleEventRequest, Session, Spoke, UpdateSessionRequest};
use vox_proto::synth::v1::Voicing;
use vox_runtime::{Fault, Service, Source};
use vox_settings::{Origin, Repo, keys};

use super::Vox;
use super::speech::Script;
use super::utterance::{self, Utterance};

/// An agent session, as far as this process can tell which.
#[derive(Clone, Debug, Default)]
pub(crate) struct Agent {
    /// Empty where the host does not say, and then its process tells.
    pub(crate) id: String,
    pub(crate) host: String,
    pub(crate) pid: Option<u32>,
}

impl Agent {
    /// The session whose shell this is. The first host comes last, as it is the one that starts others.
    pub(crate) fn of_this_shell() -> Option<Self> {
        vox_hosts::AGENTS.iter().rev().find_map(|host| Self::of_shell(*host))
    }

    fn of_shell(host: &dyn vox_hosts::Agent) -> Option<Self> {
        let ShellSession { id, pid } = host.session_of_shell()?;
        Some(Self { id, host: host.name().into(), pid })
    }

    /// The session of the host that started this process.
    pub(crate) fn of_parent(id: Option<String>) -> Self {
        // Another host that was started from Claude Code's shell passes that session's variables on.
        let is_parents = |session: &Self| session.pid.is_none() || session.pid == process::parent();
        let inherited = Self::of_shell(&vox_hosts::Claude).filter(is_parents).unwrap_or_default();
        Self { id: id.unwrap_or(inherited.id), pid: process::parent(), ..inherited }
    }
}

impl Vox {
    /// From here on, choices are that session's own and speech is in its name.
    pub(crate) fn for_agent(&self, agent: Agent) -> Self {
        let own = self.clone().for_session(&agent.id);
        Self { agent: Some(agent), ..own }
    }

    /// An agent that speaks through its shell has its session's voice, and has spoken for its turn.
    pub(crate) async fn for_this_shell(self) -> Result<Self, Fault> {
        let Some(agent) = Agent::of_this_shell().filter(|_| !self.settings.get(&keys::MUTE)) else {
            return Ok(self);
        };
        let own = self.for_agent(agent);
        // Where Vox is off, a session is followed only so that a quiet can hold its speech.
        let is_quiet = async {
            self.need(&[Service::Conversation]).await.is_ok()
                && self.sessions().await.is_ok_and(|listed| listed.quiet_until.is_some())
        };
        if own.is_enabled() || is_quiet.await { own.join().await } else { Ok(self) }
    }

    /// Takes on the session's own settings and sound.
    pub(crate) async fn join(self) -> Result<Self, Fault> {
        self.update_session(HashMap::new()).await
    }

    pub(super) async fn update_session(
        mut self,
        settings: HashMap<String, String>,
    ) -> Result<Self, Fault> {
        let Some(agent) = &self.agent else { return Ok(self) };
        let request = UpdateSessionRequest { session: Some(self.session_of(agent)), settings };
        let updated = self.conversation().await?.update_session(request).await?.into_inner();
        let status = updated.status.unwrap_or_default();
        self.is_quiet = updated.quiet_until.is_some();
        self.settings = self.store.load();
        self.settings.add_wire(Origin::Session, &status.settings);
        self.joined = Some(status);
        Ok(self)
    }

    pub(crate) fn voicing(&self) -> Voicing {
        Voicing {
            variant: self.joined.as_ref().map_or(0, |session| session.variant),
            ..vox_runtime::voicing(&self.settings)
        }
    }

    pub(super) fn label(&self) -> String {
        let of_the_shell = || {
            Source {
                project: self.store.repo.as_ref().map(Repo::project).unwrap_or_default(),
                ..Source::default()
            }
            .label()
        };
        self.joined.as_ref().map_or_else(of_the_shell, |session| session.source.clone())
    }

    /// Tells conversation that the agent has spoken, so that its turn is not spoken again.
    pub(super) async fn note_speech(&self, script: &Script, utterance_id: String) {
        let (Some(agent), Some(last)) = (&self.agent, script.segments.last()) else { return };
        let event = self.event_of(
            agent,
            Event::Spoke(Spoke { text: clipped(&last.text), held: false, utterance_id }),
        );
        // The speech itself went well, and the worst that follows is a summary too many.
        if let Err(fault) = self.report(event, Duration::from_secs(2)).await {
            tracing::warn!(reason = fault.reason().name(), "{fault}");
        }
    }

    /// Leaves an agent's speech with conversation if notices are being held, to be said with them.
    pub(super) async fn hold_if_quiet(
        &self,
        script: &Script,
    ) -> Result<Option<Vec<Utterance>>, Fault> {
        let Some(agent) = self.agent.as_ref().filter(|_| self.is_quiet) else { return Ok(None) };
        let texts: Vec<&str> =
            script.segments.iter().map(|segment| segment.text.as_str()).collect();
        let spoke = Spoke { text: clipped(&texts.join("\n\n")), held: true, ..Spoke::default() };
        self.report(self.event_of(agent, Event::Spoke(spoke)), Duration::from_secs(10)).await?;
        Ok(Some(texts.into_iter().map(|it| utterance::held(it, &self.settings.redactor)).collect()))
    }

    pub(crate) fn event_of(&self, agent: &Agent, event: Event) -> HandleEventRequest {
        HandleEventRequest {
            session: Some(self.session_of(agent)),
            event_time: Some(SystemTime::now().into()),
            settings: self.settings.to_wire(..Origin::Session),
            overrides: self.settings.to_wire(Origin::Environment..),
            playback: None,
            launch: None,
            context: None,
            scripted: false,
            event: Some(event),
        }
    }

    /// Sends an event to a conversation that is running, and returns its words for the agent.
    pub(crate) async fn report(
        &self,
        mut event: HandleEventRequest,
        time_limit: Duration,
    ) -> Result<String, Fault> {
        event.playback = self.playback_for(Service::Conversation)?;
        let connection = self.connection(Service::Conversation)?.with_deadline(time_limit);
        tracing::debug!("handing over an event");
        Ok(ConversationServiceClient::new(connection)
            .handle_event(event)
            .await?
            .into_inner()
            .context)
    }

    fn session_of(&self, agent: &Agent) -> Session {
        Session {
            id: agent.id.clone(),
            project: self.project(),
            worktree: self.store.repo.as_ref().and_then(Repo::worktree).unwrap_or_default(),
            host: agent.host.clone(),
            host_pid: agent.pid.unwrap_or_default(),
        }
    }
}
