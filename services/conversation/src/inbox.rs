//! What sessions wait on, and what their user has been told of it: one pure state machine.
//!
//! [`Inbox::step`] takes an [`Input`] and returns the [`Effect`]s to carry out. It reads no clock
//! and makes no call. What a task finds out comes back as another input.

mod aloud;
mod answers;
mod channels;
mod hooks;
mod listing;
mod notices;
mod reminders;
mod steers;
mod voice;

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use vox_listening::{Claim, Options};
use vox_proto::conversation::{
    self as wire, HandleEventRequest, await_answer_response::Answer, await_prompts_response::Order,
};
use vox_proto::playback::Presence;
use vox_proto::synth::{Utterance, Voicing};
use vox_runtime::Fault;
use vox_settings::{Settings, Snapshot};

pub(crate) use self::aloud::Aloud;
pub(crate) use self::answers::{Answered, Awaited};
pub(crate) use self::listing::status;
use self::voice::VoicePrompt;
use crate::answering::{Script, Step};
use crate::notice::{Notice, Route, Serial, Speakers};
use crate::request::RequestId;
use crate::session::Session;
use crate::sessions::Sessions;

/// Timers stop while a laptop sleeps, and the quiet hours can be changed, so a wait is looked at again.
const LOOK_AGAIN: Duration = Duration::from_secs(20);

#[derive(Default)]
pub(crate) struct Inbox {
    /// The part that is saved.
    pub(crate) sessions: Sessions,
    /// What is too long to save of each request, or is its hook's to send again.
    unsaved: BTreeMap<RequestId, Unsaved>,
    /// The route and the settings of each session's latest event, by its label.
    latest: BTreeMap<String, (Route, Settings)>,
    prompts: Vec<VoicePrompt>,
    /// The user is giving a spoken command, which nothing may talk over.
    is_in_command: bool,
    /// The way that the latest held notice would have gone, or with none the latest event.
    /// It holds a token, so it is not saved.
    held_route: Option<Route>,
    /// Whether anything is held because the user or the speakers were away.
    was_away: bool,
    /// As of the last step.
    presence: Presence,
    /// A language for which the system's voice has just stood in, and the way that it went.
    lacks_neural_voice: Option<(String, Route)>,
    latest_serial: Serial,
    /// Why the latest voice prompt could not listen.
    pub(crate) listening_failure: Option<Fault>,
    effects: Vec<Effect>,
}

struct Unsaved {
    whole_text: String,
    /// How it is put aloud, if a voice may answer it.
    script: Option<Script>,
    /// When all that a yes would allow last came out of the speaker.
    heard: Option<Timestamp>,
}

/// How things stand outside the inbox.
pub(crate) struct Now<'a> {
    pub(crate) time: Timestamp,
    /// The user's own. Those that come with an event could be a repo's.
    pub(crate) settings: &'a Snapshot,
    pub(crate) quiet_until: Option<Timestamp>,
    pub(crate) presence: Presence,
    /// Whether the user is looking at this session's pane.
    pub(crate) is_looked_at: &'a dyn Fn(&Session) -> bool,
    /// Speakers that are known to be out of reach.
    pub(crate) away: Option<Speakers>,
    /// Whether a hook still waits for the answer to this request.
    pub(crate) has_hook: &'a dyn Fn(RequestId) -> bool,
    /// Whether a hook that waited at an earlier daemon may still be on its way to this one.
    pub(crate) may_get_hook_back: &'a dyn Fn(RequestId) -> bool,
    /// Whether anything takes prompts for this session.
    pub(crate) takes_prompts: &'a dyn Fn(&Session) -> bool,
    /// This daemon is so new that relays may still be on their way back to it.
    pub(crate) is_starting: bool,
}

pub(crate) enum Input {
    Hook(Box<Hook>),
    /// What has become of a notice.
    Notice(Serial, Route, Progress),
    /// A notice that was missed can be sent again.
    SpeakerWorks(Serial, Route),
    Listened(Serial, Step),
    /// Nobody has spoken or listened for a moment.
    Lull(Serial),
    /// The host shows that this dialog was answered at the keyboard.
    AnsweredThere(RequestId),
    /// The program of the session of this label has gone in mid-turn.
    Died(String),
    /// The same, because its user had the launcher stop it.
    Stopped(String),
    /// A spoken command has begun, or is over.
    InCommand(bool),
    /// Time has passed, or something in [`Now`] has changed.
    Tick,
}

pub(crate) struct Hook {
    pub(crate) request: HandleEventRequest,
    /// Its host's process, if that can be watched from here.
    pub(crate) pid: Option<u32>,
    /// Set if it waits for the answer to its dialog, with what a yes would allow if it knows.
    pub(crate) waits: Option<Option<wire::Effect>>,
    /// It has sent this event before.
    pub(crate) resumes: bool,
}

pub(crate) enum Progress {
    Begun,
    /// It was heard, or the user stopped it.
    Settled(Option<Box<Utterance>>),
    Missed(Option<Box<Utterance>>),
    SpeakersAway {
        has_begun: bool,
    },
}

pub(crate) enum Effect {
    /// Stop this session's speech and drop its waiting notices.
    Hush(Route),
    Say {
        serial: Serial,
        notice: Notice,
        happened: Timestamp,
        route: Route,
    },
    /// It runs for as long as [`Inbox::wants`] its serial.
    Start(Serial, Task),
    /// Have the sound of these first words ready.
    PrepareOpenings(Vec<String>, Voicing),
    /// Words for the agent whose hook this is.
    TellAgent(String),
    /// This hook goes on waiting, for as long as [`Inbox::is_open`] the request.
    KeepHook(RequestId),
    Answer(RequestId, Answer),
    /// For the host of the session of this label.
    Order(String, Order),
    /// Ends a `vox listen --wait` for the session of this id.
    EndWait(String, Fault),
}

pub(crate) enum Task {
    /// Follow the agent's own utterance of this id.
    Follow(String, Route),
    /// Wait for a speaker that works, the longer the more often the notice has missed.
    AwaitSpeaker {
        misses: u32,
        route: Route,
    },
    Listen(Box<(Script, Claim, Options)>),
    AwaitLull(Speakers),
}

impl Inbox {
    pub(crate) fn new(sessions: Sessions) -> Self {
        Self { sessions, ..Self::default() }
    }

    pub(crate) fn step(&mut self, input: Input, now: &Now) -> Vec<Effect> {
        self.mind_presence(now);
        self.end_stale_prompts(now);
        match input {
            Input::Hook(hook) => self.take_hook(*hook, now),
            Input::Notice(serial, route, progress) => {
                self.take_progress(serial, route, progress, now)
            }
            Input::SpeakerWorks(serial, route) => self.tell_again(Some(serial), &route, now),
            Input::Listened(serial, step) => self.take_step(serial, step, now),
            Input::Lull(serial) => self.ask_again(serial, None, now),
            Input::AnsweredThere(request) => self.close(request, false, now),
            Input::Died(source) => self.take_death(&source, now),
            Input::Stopped(source) => self.sessions.all.retain(|it| it.label() != source),
            Input::InCommand(is_in_command) => self.set_in_command(is_in_command, now),
            Input::Tick => {
                self.forget_the_closed();
                self.release_steers(now);
                self.tell_those_put_off(now);
                // One request is put at a time, and nothing is said over the wait for its answer.
                self.ask_the_next(now);
                if !self.is_asking() {
                    self.tell_again(None, &Route::default(), now);
                    self.release_held(now);
                    self.remind(now);
                    self.tell_of_neural_voice(now);
                }
            }
        }
        self.take_effects()
    }

    /// Those of the last [`Self::answer`] or [`Self::ask`].
    pub(crate) fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.effects)
    }

    fn forget_the_closed(&mut self) {
        let all = &self.sessions.all;
        self.unsaved.retain(|id, _| all.iter().any(|session| session.request(*id).is_some()));
        if self.latest.len() > all.len() {
            self.latest.retain(|source, _| all.iter().any(|session| session.label() == *source));
        }
    }

    /// How `session` was last heard, or else how this process would speak for it.
    fn latest_of(&self, session: &Session, now: &Now) -> (Route, Settings) {
        let (route, settings) = self.latest.get(&session.label()).cloned().unwrap_or_else(|| {
            let voicing = session.voicing(vox_runtime::voicing(now.settings));
            (
                Route { source: session.label(), voicing, ..Route::default() },
                Settings::clone(now.settings),
            )
        });
        let mut settings = settings;
        settings.add_wire(vox_settings::Origin::Session, &session.choices);
        (Route { is_old: true, ..route }, settings)
    }

    pub(crate) fn wants(&self, serial: Serial) -> bool {
        self.prompts.iter().any(|prompt| prompt.serial == serial)
            || self.misses_of(serial).is_some()
    }

    pub(crate) fn is_open(&self, request: RequestId) -> bool {
        self.sessions.all.iter().any(|session| session.request(request).is_some())
    }

    /// How soon it wants a [`Input::Tick`], if nothing else comes.
    pub(crate) fn next_tick(&self, now: &Now) -> Option<Duration> {
        let until = |end: Timestamp| end.duration_since(now.time).unsigned_abs().min(LOOK_AGAIN);
        let hold = self.is_holding().then(|| now.quiet_until.map_or(LOOK_AGAIN, until));
        self.prompts
            .iter()
            .map(|prompt| until(prompt.deadline))
            .chain(hold)
            .chain(self.next_reminder(now))
            .chain(self.next_wait_over(now))
            .min()
    }

    fn next_serial(&mut self) -> Serial {
        self.latest_serial.0 += 1;
        self.latest_serial
    }
}

#[cfg(test)]
mod tests;
