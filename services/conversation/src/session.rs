//! What is known of one agent session.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use vox_hosts::{Abilities, NextPrompt};
use vox_proto::synth::Voicing;
use vox_redact::Redactor;
use vox_runtime::Source;
use vox_settings::{Origin, Settings, keys};

use crate::notice::{Notice, Topic, Unheard};
use crate::request::{Kind, Request, RequestId};

/// How much of an agent's own speech is kept for the end of a quiet, in characters.
pub(crate) const LONGEST_UNSAID: usize = 2000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Phase {
    /// Nothing has been seen of it that would tell.
    #[default]
    Unknown,
    Idle,
    Working,
    /// Its turn is over but its subagents are not, so it is not yet done.
    Delegating,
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
    pub(crate) fn of(settings: &Settings, redactor: &Redactor) -> Self {
        let voicing = vox_runtime::voicing(settings);
        let [provider, model, voice] = [voicing.provider, voicing.model, voicing.voice]
            .map(|name| redactor.redact(&name).into_owned());
        Self { provider, model, voice }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Session {
    pub(crate) id: String,
    /// Ids that it has had. An MCP server goes on using the one that it was started with.
    pub(crate) former_ids: Vec<String>,
    pub(crate) project: String,
    pub(crate) worktree: String,
    /// Empty until its first event.
    pub(crate) name: String,
    /// Its name is a number for want of a better word, which its next prompt may give.
    pub(crate) is_numbered: bool,
    pub(crate) folder: String,
    /// The terminal program, its id for the pane, and which run of it.
    pub(crate) pane: Option<[String; 3]>,
    /// The launcher's id for it, if that started it.
    pub(crate) launch: String,
    /// Its program ended in mid-turn. It is kept for a while, so that its user can see that.
    pub(crate) has_died: bool,
    pub(crate) host: String,
    pub(crate) host_pid: Option<u32>,
    /// Its own sound among the live sessions.
    pub(crate) variant: u32,
    /// The settings that it has chosen for itself.
    pub(crate) choices: BTreeMap<String, String>,
    pub(crate) sound: Sound,
    pub(crate) seen: Timestamp,
    /// When its latest event happened, by the clock of its hooks.
    pub(crate) latest_event: Option<Timestamp>,
    /// It has ended, and is kept for a moment for the session that takes over.
    pub(crate) handing_over: bool,
    /// A script runs it, and nobody sits at its terminal.
    pub(crate) scripted: bool,
    /// It is over, and is kept only until what it had to tell has been heard.
    pub(crate) has_ended: bool,

    pub(crate) phase: Phase,
    pub(crate) since: Timestamp,
    pub(crate) turn: Turn,
    /// How its turn ended, if that waits for the user, and then its dialogs, oldest first.
    pub(crate) requests: Vec<Request>,
    /// Prompts that wait for a dialog to close, and whether each waits for the turn to end as well.
    pub(crate) held_steers: Vec<(String, bool)>,
    pub(crate) reminded: bool,
    /// When a dialog was closed whose notification may already have been on its way.
    #[serde(skip)]
    pub(crate) closed_unnotified: Option<Timestamp>,
    /// What would have been heard but for a snooze, the quiet hours or absent speakers.
    pub(crate) held: Option<Notice>,
    /// What the agent asked to say for itself during a snooze or the quiet hours.
    pub(crate) unsaid: String,
    /// Its latest notice, until that has been heard or is no longer so.
    pub(crate) unheard: Option<Unheard>,
    /// Nothing in its host takes a spoken reply, and the agent has yet to be told how it can.
    pub(crate) lacks_relay: bool,
    pub(crate) prompts_since_nudge: u32,
    /// Counts its stock phrases, so that each differs from the last.
    pub(crate) phrases_used: usize,
}

impl Session {
    /// The words of what it cannot go on without.
    pub(crate) fn waiting_for(&self) -> Option<&str> {
        self.requests.last().filter(|it| it.is_need()).map(|request| request.summary.as_str())
    }

    pub(crate) fn request(&self, id: RequestId) -> Option<&Request> {
        self.requests.iter().find(|request| request.id == id)
    }

    pub(crate) fn latest_dialog(&self) -> Option<&Request> {
        self.requests.last().filter(|request| request.is_dialog())
    }

    /// The question that its turn ended on.
    pub(crate) fn question(&self) -> Option<&Request> {
        self.requests.first().filter(|request| request.kind == Kind::Question)
    }

    /// How its last turn ended no longer waits for the user.
    pub(crate) fn enter(&mut self, phase: Phase) {
        self.phase = phase;
        self.requests.retain(Request::is_dialog);
    }

    /// What it last had to tell is no longer so.
    pub(crate) fn drop_news(&mut self) {
        (self.held, self.unheard) = (None, None);
    }

    /// Its dialogs have closed. News of them gives way to the question that is left, if any is.
    pub(crate) fn drop_news_of_dialogs(&mut self) {
        let Some(question) = self.question().map(|it| it.summary.clone()) else {
            return self.drop_news();
        };
        let news = self.held.iter_mut().chain(self.unheard.as_mut().map(|it| &mut it.notice));
        news.flat_map(|notice| &mut notice.words).for_each(|words| words.clone_from(&question));
    }

    pub(crate) fn is_holding(&self) -> bool {
        self.held.is_some() || !self.unsaid.is_empty()
    }

    /// All that it holds, as one notice.
    pub(crate) fn take_held(&mut self) -> Option<Notice> {
        let (unsaid, held) = (std::mem::take(&mut self.unsaid), self.held.take());
        if unsaid.is_empty() {
            return held;
        }
        let topic = if self.waiting_for().is_some() { Topic::Need } else { Topic::Done };
        let Notice { topic, words } = held.unwrap_or(Notice { topic, words: None });
        let words = words.map_or_else(|| unsaid.clone(), |words| format!("{unsaid} {words}"));
        Some(Notice { topic, words: Some(words) })
    }

    /// A script's run ends right after its question, and held speech was promised to be said.
    pub(crate) fn outlasts_its_end(&self) -> bool {
        self.scripted || self.has_ended || !self.unsaid.is_empty()
    }

    /// Whether forgetting it would lose a need, a failure or the agent's own words.
    pub(crate) fn has_untold_news(&self) -> bool {
        let mut news = self.held.iter().chain(self.unheard.as_ref().map(|it| &it.notice));
        news.any(|notice| notice.topic.is_pressing()) || !self.unsaid.is_empty()
    }

    /// `rest` with its own voice, as of its latest event and any choice that it has made since.
    pub(crate) fn voicing(&self, rest: Voicing) -> Voicing {
        let mut settings = Settings::default();
        for (setting, value) in [
            (&keys::PROVIDER.setting, &self.sound.provider),
            (&keys::MODEL.setting, &self.sound.model),
            (&keys::VOICE.setting, &self.sound.voice),
        ] {
            let _ = settings.put(Origin::Repo, setting, value);
        }
        settings.add_wire(Origin::Session, &self.choices);
        let Voicing { provider, model, voice, .. } = vox_runtime::voicing(&settings);
        Voicing { provider, model, voice, variant: self.variant, ..rest }
    }

    /// Applies a choice that has been checked. `None` forgets it.
    pub(crate) fn choose(&mut self, name: &str, value: Option<String>) {
        let before = match value.clone() {
            Some(value) => self.choices.insert(name.into(), value),
            None => self.choices.remove(name),
        };
        if name == keys::VIBE_MODE.setting.name && before != value {
            self.prompts_since_nudge = 0;
        }
        if name == keys::NOTIFY.setting.name && value.as_deref() == Some("n") {
            self.drop_news();
        }
    }

    pub(crate) fn name(&self) -> String {
        if self.name.is_empty() { crate::wording::name(&self.project) } else { self.name.clone() }
    }

    pub(crate) fn is_live(&self) -> bool {
        !self.handing_over && !self.has_ended
    }

    pub(crate) fn is_at_work(&self) -> bool {
        matches!(self.phase, Phase::Working | Phase::Delegating)
    }

    fn abilities(&self) -> Option<Abilities> {
        vox_hosts::agent(&self.host).map(|host| host.abilities())
    }

    pub(crate) fn gives_own_summary(&self) -> bool {
        self.abilities().is_none_or(|it| it.own_summary)
    }

    /// Only the hook at the end of a turn can take a prompt to it.
    pub(crate) fn takes_prompts_at_turn_end(&self) -> bool {
        self.launch.is_empty()
            && self.abilities().is_some_and(|it| it.next_prompt == NextPrompt::AtTurnEnd)
    }

    /// It sends the generic event.
    pub(crate) fn is_generic(&self) -> bool {
        self.host == vox_hosts::generic::NAME
    }

    /// A script exits once it has said how it ended, and that is still to be seen.
    pub(crate) fn has_left_its_outcome(&self) -> bool {
        let is_outcome = |it: &Request| matches!(it.kind, Kind::Done | Kind::Failure);
        self.is_generic() && self.requests.last().is_some_and(is_outcome)
    }

    pub(crate) fn is_known_by(&self, id: &str) -> bool {
        self.id == id || self.former_ids.iter().any(|former| former == id)
    }

    pub(crate) fn label(&self) -> String {
        Source { session: self.id.clone(), project: self.project.clone() }.label()
    }
}
