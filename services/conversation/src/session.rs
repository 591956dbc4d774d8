//! What is known of one agent session.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use vox_runtime::Source;

/// What a notice is about, the most pressing first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Topic {
    /// The agent cannot go on without its user.
    Need,
    Failure,
    Done,
    /// The running commentary of continuous mode.
    Chatter,
}

/// Something for the user to hear. With no words it is a chime.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Notice {
    pub(crate) topic: Topic,
    pub(crate) words: Option<String>,
}

/// Numbers the notices that are sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Serial(pub(crate) u64);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Phase {
    /// Nothing has been seen of it that would tell.
    #[default]
    Unknown,
    Idle,
    Working,
    /// Its turn is over but its subagents are not, so it is not yet done.
    Delegating,
    /// Its turn ended on these words, which want an answer.
    Asking(String),
    /// Its turn failed, as these words say.
    Failed(String),
}

/// What the agent has said for itself in a turn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Spoken {
    #[default]
    Nothing,
    Statement,
    Question,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Turn {
    pub(crate) began: Option<Timestamp>,
    pub(crate) by_machine: bool,
    pub(crate) spoken: Spoken,
    /// The agent was asked for a summary. This is what to say if it gives none.
    pub(crate) in_reserve: Option<Notice>,
}

/// The settings that picked its voice at its latest event. Any may be empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Sound {
    pub(crate) provider: String,
    pub(crate) model: String,
    pub(crate) voice: String,
}

impl Sound {
    pub(crate) fn of(settings: &vox_settings::Settings) -> Self {
        let voicing = vox_runtime::voicing(settings);
        let [provider, model, voice] = [voicing.provider, voicing.model, voicing.voice]
            .map(|name| vox_redact::redact(&name).into_owned());
        Self { provider, model, voice }
    }
}

/// A dialog that the host has open. A subagent's can be open beside another, or between turns.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Dialog {
    pub(crate) key: String,
    pub(crate) words: String,
    pub(crate) opened: Timestamp,
    /// The notification that follows a dialog, and names no tool, has come.
    pub(crate) notified: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Session {
    pub(crate) id: String,
    /// Ids that it has had. An MCP server goes on using the one that it was started with.
    pub(crate) former_ids: Vec<String>,
    pub(crate) project: String,
    pub(crate) worktree: String,
    pub(crate) host: String,
    pub(crate) host_pid: Option<u32>,
    /// Its own sound among the live sessions.
    pub(crate) variant: u32,
    /// The settings that it has chosen for itself.
    pub(crate) choices: BTreeMap<String, String>,
    pub(crate) sound: Sound,
    pub(crate) seen: Timestamp,
    /// It has ended, and is kept for a moment for the session that takes over.
    pub(crate) handing_over: bool,

    pub(crate) phase: Phase,
    pub(crate) since: Timestamp,
    pub(crate) turn: Turn,
    pub(crate) dialogs: Vec<Dialog>,
    pub(crate) reminded: bool,
    /// What would have been heard but for a snooze, the quiet hours or absent speakers.
    pub(crate) held: Option<Notice>,
    /// Its latest notice, while that is still news, in case the speakers prove to be away.
    #[serde(skip)]
    pub(crate) sent: Option<(Serial, Notice)>,
    /// Nothing in its host takes a spoken reply, and the agent has yet to be told how it can.
    pub(crate) lacks_relay: bool,
    pub(crate) prompts_since_nudge: u32,
    /// Counts its stock phrases, so that each differs from the last.
    pub(crate) phrases_used: usize,
}

impl Session {
    /// The words of what it cannot go on without.
    pub(crate) fn waiting_for(&self) -> Option<&str> {
        match (self.dialogs.last(), &self.phase) {
            (Some(dialog), _) => Some(&dialog.words),
            (None, Phase::Asking(words) | Phase::Failed(words)) => Some(words),
            (None, _) => None,
        }
    }

    /// What it last had to tell is no longer so.
    pub(crate) fn drop_news(&mut self) {
        (self.held, self.sent) = (None, None);
    }

    pub(crate) fn label(&self) -> String {
        Source { session: self.id.clone(), project: self.project.clone() }.label()
    }
}
