//! The attention policy: sound only when the user is needed, and say who and what for.
//!
//! It is one pure function. It reads no clock and makes no call.

mod ending;

use jiff::{SignedDuration, Timestamp};
use vox_proto::conversation::Activity;
use vox_settings::Settings;
use vox_settings::keys::{self, Notify, VibeMode};

use crate::event::Event;
use crate::notice::{Notice, Topic};
use crate::request::{Details, Kind, Request, RequestId};
use crate::session::{LONGEST_UNSAID, Phase, Session, Spoken, Turn};
use crate::wording::{self, Phrases};

const NUDGE_EVERY: u32 = 5;
const MOST_DIALOGS: usize = 8;
/// The same need again within this long is one need, told twice.
const TOLD_TWICE: SignedDuration = SignedDuration::from_secs(5);
/// The notifications that follow a dialog come within this long.
const DIALOGS_ECHO: SignedDuration = SignedDuration::from_secs(10);
/// The notification of a dialog that has been answered can come this much later. That of the next takes longer.
const LATE_ECHO: SignedDuration = SignedDuration::from_secs(3);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    /// Stop this session's speech and drop its waiting notices.
    Hush,
    Announce(Notice),
    /// Announce this if the agent's own utterance of this id is not heard.
    StandBy(Notice, String),
    /// Ask the agent to set the mood, along with the prompt.
    Nudge,
    /// Make the turn go on, with this phrase as the sign that a spoken summary is wanted.
    AskForSummary(&'static str),
}

/// When an event happened, and whether notices are being held.
#[derive(Clone, Copy)]
pub(crate) struct Moment {
    pub(crate) now: Timestamp,
    pub(crate) quiet: bool,
    /// For the request that the event opens, if it opens one.
    pub(crate) request: RequestId,
}

/// Brings `session` up to date with `event`, and returns what to do about it, in order.
pub(crate) fn decide(
    event: Event,
    settings: &Settings,
    session: &mut Session,
    moment: Moment,
) -> Vec<Action> {
    let state = |it: &Session| {
        let ending = it.requests.first().filter(|it| !it.is_dialog()).map(|it| it.kind);
        (it.phase, ending, it.latest_dialog().is_some())
    };
    let before = state(session);
    let mut decision = Decision { settings, session, moment, actions: Vec::new() };
    decision.take(event);
    let actions = decision.actions;
    if before != state(session) {
        session.since = moment.now;
    }
    actions
}

pub(crate) fn is_audible(settings: &Settings) -> bool {
    settings.get(&keys::NOTIFY) != Notify::Off && !settings.get(&keys::MUTE)
}

struct Decision<'a> {
    settings: &'a Settings,
    session: &'a mut Session,
    moment: Moment,
    actions: Vec<Action>,
}

impl Decision<'_> {
    fn take(&mut self, event: Event) {
        match event {
            // It also comes in mid-turn, after a compaction.
            Event::Started { takes_over: false } if self.session.phase != Phase::Unknown => {}
            Event::Started { .. } => self.begin(Phase::Idle, Turn::default()),
            Event::Ended { handing_over } => {
                self.session.prompts_since_nudge = 0;
                if handing_over {
                    self.user_acted(Phase::Idle, Turn::default());
                } else {
                    self.chatter(wording::FAREWELLS);
                }
            }
            Event::Prompted { by_machine: true, .. } => self.machine_prompted(),
            Event::Prompted { takes_context, .. } => {
                self.user_acted(
                    Phase::Working,
                    Turn { began: Some(self.moment.now), ..Turn::default() },
                );
                self.chatter(wording::ACKNOWLEDGEMENTS);
                if takes_context {
                    self.count_towards_nudge();
                }
            }
            Event::Interrupted => {
                self.session.held_steers.retain(|(_, after_turn)| !after_turn);
                self.user_acted(Phase::Idle, Turn::default());
            }
            Event::TurnEnded(ending) => self.turn_ended(ending),
            Event::TurnFailed(why) => {
                let words = self.named(&why);
                if !self.has_just_ended_on(&words) {
                    self.begin(Phase::Idle, Turn::default());
                    self.end_on(Kind::Failure, words.clone());
                    self.announce(Topic::Failure, Some(words));
                }
            }
            Event::DialogOpened { kind, key, want } => self.dialog_opened(kind, key, &want),
            Event::DialogClosed { key, spoke } => self.dialog_closed(&key, spoke),
            Event::Attention { want } => self.attention(&want),
            Event::IdleForAWhile => self.idle_for_a_while(),
            Event::Spoke(spoken) => self.session.turn.spoken = self.session.turn.spoken.max(spoken),
            Event::IsAsking { question, utterance } => {
                self.session.turn.spoken = Spoken::Question;
                let words = Some(self.named(&format!(" asks: {question}")));
                self.actions.push(Action::StandBy(Notice { topic: Topic::Need, words }, utterance));
            }
            Event::Unsaid(spoken, words) => self.hold_speech(spoken, words),
            Event::Activity(Activity::Compacting) => self.chatter(wording::COMPACTING),
            Event::Activity(Activity::SubagentStarted) => self.chatter(wording::SUBAGENT_STARTED),
            Event::Activity(Activity::SubagentStopped) => self.chatter(wording::SUBAGENT_STOPPED),
            Event::Activity(Activity::Unspecified) => {}
        }
    }

    fn has_just_ended_on(&self, words: &str) -> bool {
        self.session.requests.first().is_some_and(|it| !it.is_dialog() && it.summary == words)
            && self.moment.now.duration_since(self.session.since).abs() < TOLD_TWICE
    }

    fn end_on(&mut self, kind: Kind, words: String) {
        self.session.enter(Phase::Idle);
        self.session.requests.insert(0, self.request(kind, String::new(), words));
    }

    fn request(&self, kind: Kind, key: String, summary: String) -> Request {
        let Moment { now: opened, request: id, .. } = self.moment;
        Request {
            id,
            kind,
            notified: key.is_empty(),
            key,
            summary,
            opened,
            details: Details { is_muted: !is_audible(self.settings), ..Details::default() },
        }
    }

    fn begin(&mut self, phase: Phase, turn: Turn) {
        self.session.requests.clear();
        self.session.drop_news();
        (self.session.phase, self.session.turn) = (phase, turn);
    }

    /// The user is at this session's keyboard, and needs to be told nothing that came before.
    fn user_acted(&mut self, phase: Phase, turn: Turn) {
        self.begin(phase, turn);
        self.session.unsaid.clear();
        self.actions.push(Action::Hush);
    }

    /// Earlier speech makes way for the latest only if there is no room for both.
    fn hold_speech(&mut self, spoken: Spoken, words: Option<String>) {
        let Some(words) = words else { return };
        let (alone, earlier) = (self.named(&format!(": {words}")), &self.session.unsaid);
        let both = format!("{earlier} {words}");
        let has_room = !earlier.is_empty() && both.chars().count() <= LONGEST_UNSAID;
        self.session.unsaid = if has_room { both } else { alone };
        self.session.turn.spoken = self.session.turn.spoken.max(spoken);
    }

    fn machine_prompted(&mut self) {
        let turn = Turn { by_machine: true, ..Turn::default() };
        match self.session.phase {
            // It carries on the user's own turn, whose outcome is still to be told.
            Phase::Working => {}
            Phase::Delegating => self.session.turn.spoken = Spoken::Nothing,
            // It answers nothing.
            _ if self.session.question().is_some() => self.session.turn = turn,
            Phase::Unknown | Phase::Idle => {
                self.session.enter(Phase::Working);
                self.session.turn = turn;
            }
        }
    }

    fn count_towards_nudge(&mut self) {
        let counts = self.settings.get(&keys::VIBE_MODE) == VibeMode::Auto;
        self.session.prompts_since_nudge =
            if counts { self.session.prompts_since_nudge + 1 } else { 0 };
        if self.session.prompts_since_nudge >= NUDGE_EVERY {
            self.session.prompts_since_nudge = 0;
            self.actions.push(Action::Nudge);
        }
    }

    fn dialog_opened(&mut self, kind: Kind, key: String, want: &str) {
        let new = self.request(kind, key, self.named(want));
        let requests = &mut self.session.requests;
        let is_same = |open: &Request| {
            (&open.key, &open.summary) == (&new.key, &new.summary)
                && new.opened.duration_since(open.opened).abs() < TOLD_TWICE
        };
        if requests.iter().any(is_same) {
            return;
        }
        requests.retain(|open| !open.is_closed_by(&new.key));
        if let Some(oldest) = requests.iter().position(Request::is_dialog)
            && requests.len() - oldest >= MOST_DIALOGS
        {
            requests.remove(oldest);
        }
        requests.push(new.clone());
        self.need(new.summary);
    }

    /// Each dialog explains one notification. Another, later on, is about one that we never heard of.
    fn attention(&mut self, want: &str) {
        let now = self.moment.now;
        let explains_it = |open: &&mut Request| {
            !open.notified
                || (!open.key.is_empty() && now.duration_since(open.opened).abs() < DIALOGS_ECHO)
        };
        let closed = self.session.closed_unnotified.take();
        let is_late = want == wording::PERMISSION
            && closed.is_some_and(|closed| now.duration_since(closed).abs() < LATE_ECHO);
        match self.session.requests.iter_mut().find(explains_it) {
            _ if is_late => {}
            Some(open) => open.notified = true,
            None => self.dialog_opened(Kind::Permission, String::new(), want),
        }
    }

    fn dialog_closed(&mut self, key: &str, spoke: bool) {
        // Only the latest dialog's words can still be sounding.
        let was_latest = self.session.latest_dialog().is_some_and(|open| open.is_closed_by(key));
        // Only the host that has a state file follows each dialog with a notification.
        let awaits_echo = |open: &Request| {
            open.is_closed_by(key) && !open.notified && !open.details.state_file.is_empty()
        };
        if self.session.requests.iter().any(awaits_echo) {
            self.session.closed_unnotified = Some(self.moment.now);
        }
        self.session.requests.retain(|open| !open.is_closed_by(key));
        let left = self.session.latest_dialog().map(|open| open.summary.clone());
        if was_latest && left.is_none() {
            self.session.drop_news_of_dialogs();
        }
        if was_latest && self.session.question().is_none() {
            // A hush would cut off the very speech that the user has just allowed.
            if !spoke {
                self.actions.push(Action::Hush);
            }
            // Its notice may have made way for the one that has just been answered.
            if let Some(words) = left {
                self.need(words);
            }
        }
    }

    fn idle_for_a_while(&mut self) {
        match (self.session.phase, self.session.requests.last()) {
            (_, Some(request))
                if self.session.reminded
                    || matches!(request.kind, Kind::Failure | Kind::Done)
                    || !self.settings.get(&keys::REMINDERS) => {}
            (_, Some(request)) => {
                let reminder = wording::reminder(&request.summary);
                self.session.reminded = true;
                // What is held has not been heard once yet.
                if self.session.held.is_none() {
                    self.announce(Topic::Need, Some(reminder));
                }
            }
            // The end of its turn was missed, so this is the first word of it.
            (Phase::Unknown | Phase::Working, None) => {
                self.session.phase = Phase::Idle;
                if !self.session.turn.by_machine
                    && self.settings.get(&keys::TRIGGER) == keys::Trigger::All
                {
                    self.announce(Topic::Need, Some(self.named(wording::WAITING)));
                }
            }
            (Phase::Idle | Phase::Delegating, None) => {}
        }
    }

    fn need(&mut self, words: String) {
        self.session.reminded = false;
        self.announce(Topic::Need, Some(words));
    }

    fn chatter(&mut self, phrases: Phrases) {
        if self.settings.get(&keys::NOTIFY) == Notify::Continuous && !self.moment.quiet {
            let phrase = self.next_of(phrases);
            self.announce(Topic::Chatter, Some(self.named(&format!(": {phrase}"))));
        }
    }

    fn announce(&mut self, topic: Topic, words: Option<String>) {
        let notice = Notice { topic, words: words.filter(|_| self.settings.get(&keys::SPEAK)) };
        match (is_audible(self.settings), self.moment.quiet) {
            (false, _) => self.session.drop_news(),
            (true, true) => self.session.held = Some(notice),
            (true, false) => self.actions.push(Action::Announce(notice)),
        }
    }

    fn next_of(&mut self, phrases: Phrases) -> &'static str {
        self.session.phrases_used = self.session.phrases_used.wrapping_add(1);
        wording::pick(phrases, &self.session.id, self.session.phrases_used)
    }

    fn named(&self, rest: &str) -> String {
        format!("{}{rest}", self.session.name())
    }
}

#[cfg(test)]
mod tests;
