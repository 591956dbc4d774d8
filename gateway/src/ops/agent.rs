//! Acting for one agent session: who it is, its own settings, and its events.

use std::collections::HashMap;
use std::time::{Duration, SystemTime};

use vox_proto::conversation::v1::conversation_service_client::ConversationServiceClient;
use vox_proto::conversation::v1::handle_event_request::Event;
use vox_proto::conversation::v1::{HandleEventRequest, Session, Spoke, UpdateSessionRequest};
use vox_proto::synth::v1::Voicing;
use vox_runtime::{Fault, Service, Source};
use vox_settings::{Origin, Repo, keys};

use super::Vox;
use super::speech::Script;
use super::utterance::{self, Utterance};

/// Of a longer reply, this much of each end is sent: only its opening and its close are spoken.
const KEPT_END: usize = 256 * 1024;

/// An agent session, as far as this process can tell which.
#[derive(Clone, Debug, Default)]
pub(crate) struct Agent {
    /// Empty where the host does not say, and then its process tells.
    pub(crate) id: String,
    pub(crate) host: String,
    pub(crate) pid: Option<u32>,
}

impl Agent {
    /// The session whose shell this is. Claude Code comes last, as it is the one that starts others.
    pub(crate) fn of_this_shell() -> Option<Self> {
        let opencode = || {
            let pid = std::env::var("OPENCODE_PID").ok()?.parse().ok();
            pid.map(|_| Self { id: String::new(), host: "opencode".into(), pid })
        };
        Self::named_by("CODEX_THREAD_ID", "codex")
            .or_else(|| Self::named_by("PI_SESSION_ID", "pi"))
            .or_else(opencode)
            .or_else(Self::of_claude)
    }

    fn of_claude() -> Option<Self> {
        Some(Self { pid: claude_pid(), ..Self::named_by("CLAUDE_CODE_SESSION_ID", "claude")? })
    }

    fn named_by(variable: &str, host: &str) -> Option<Self> {
        let id = std::env::var(variable).ok().filter(|id| !id.is_empty())?;
        Some(Self { id, host: host.into(), pid: None })
    }

    /// The session of the host that started this process.
    pub(crate) fn of_parent(id: Option<String>) -> Self {
        // Another host that was started from Claude Code's shell passes that session's variables on.
        let is_parents = |session: &Self| session.pid.is_none() || session.pid == parent_pid();
        let inherited = Self::of_claude().filter(is_parents).unwrap_or_default();
        Self { id: id.unwrap_or(inherited.id), pid: parent_pid(), ..inherited }
    }
}

pub(crate) fn claude_pid() -> Option<u32> {
    std::env::var("CLAUDE_PID").ok()?.parse().ok()
}

pub(crate) fn parent_pid() -> Option<u32> {
    Some(std::os::unix::process::parent_id()).filter(|pid| *pid > 1)
}

/// Text that fits a request, with whole lines taken out of its middle if need be.
pub(crate) fn clipped(text: &str) -> String {
    if text.len() <= 2 * KEPT_END {
        return text.into();
    }
    let (head, tail) = (
        &text[..text.floor_char_boundary(KEPT_END)],
        &text[text.ceil_char_boundary(text.len() - KEPT_END)..],
    );
    let head =
        head.rsplit_once('\n').or_else(|| head.rsplit_once(' ')).map_or("", |(whole, _)| whole);
    let tail =
        tail.split_once('\n').or_else(|| tail.split_once(' ')).map_or("", |(_, whole)| whole);
    // A code fence that went with the middle would turn the rest inside out.
    let lost_fences = text[head.len()..text.len() - tail.len()]
        .lines()
        .filter(|line| line.trim_start().starts_with("```"));
    format!("{head}\n\n{}{tail}", if lost_fences.count() % 2 == 1 { "```\n" } else { "" })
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
        // Reading the keys is what makes them known as secrets, whatever their shape.
        self.store.load_with_keys();
        Ok(Some(texts.into_iter().map(utterance::held).collect()))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_huge_reply_keeps_its_opening_its_close_and_its_fences_paired() {
        let filler = "a line\n".repeat(KEPT_END / 3);
        let kept = clipped(&format!("Opening.\n\n```\n{filler}```\n\n{filler}\nShall I go on?"));
        assert!(kept.starts_with("Opening.") && kept.ends_with("Shall I go on?"));
        assert!(kept.len() < 2 * KEPT_END + 16);
        assert_eq!(kept.matches("```").count(), 2);
    }
}
