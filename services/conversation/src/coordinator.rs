//! The one task that owns the list of sessions. It takes calls in turn, and ends a quiet when its time comes.

mod asking;
mod handle;
mod held;
mod settling;
mod unheard;
mod voice_prompts;

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use rustix::process::{Pid, test_kill_process};
use tokio::sync::{mpsc, watch};
use tracing::Span;
use vox_listening::Listener;
use vox_proto::conversation::v1::{self as wire, HandleEventRequest};
use vox_runtime::{Context, Fault};
use vox_settings::{Origin, Settings, keys};

pub(crate) use self::asking::Waiting;
pub(crate) use self::handle::{Handle, WeakHandle};
use crate::absence;
use crate::announcer::{Announcement, Announcer, Report, Route};
use crate::event::Event;
use crate::policy::{self, Action, Moment};
use crate::session::{Notice, Serial, Session, Topic, Unheard};
use crate::sessions::Sessions;
use crate::{quiet, saved, wording};

/// With more jobs than this ahead, callers are slowed, as a prompt's hook waits for them all.
const ONE_TURN: usize = 32;
/// The rest is room for the events of hooks that gave up waiting.
const MOST_WAITING: usize = 1024;

/// Work that needs the coordinator. It runs off the runtime's threads, as it reads files and long text.
type Job = Box<dyn FnOnce(&mut Coordinator) + Send>;

pub(crate) struct Coordinator {
    pub(crate) sessions: Sessions,
    context: Context,
    announcer: Announcer,
    saver: watch::Sender<Sessions>,
    /// The way that the latest held notice would have gone, or with none the latest event.
    /// It holds a token, so it is not saved.
    held_route: Option<Route>,
    /// Whether anything is held because the speakers were away.
    was_away: bool,
    latest_serial: Serial,
    listener: Listener,
    weak_handle: WeakHandle,
    /// The questions whose answers are listened for.
    voice_prompts: Vec<voice_prompts::Open>,
    listening_failure: Option<Fault>,
}

pub(crate) fn open(context: Context, listener: Listener) -> Handle {
    let (jobs, mut waiting) = mpsc::channel::<(Job, Span)>(MOST_WAITING);
    let (sessions, saver) = saved::keep(&context);
    let weak_handle = WeakHandle(jobs.downgrade());
    let mut coordinator = Coordinator {
        sessions,
        saver,
        announcer: Announcer::start(&context, weak_handle.clone()),
        listener,
        weak_handle,
        voice_prompts: Vec::new(),
        listening_failure: None,
        held_route: None,
        was_away: false,
        latest_serial: Serial::default(),
        context: context.clone(),
    };
    context.clone().spawn_essential("session coordinator", async move {
        let mut next_look = Some(Duration::from_secs(1));
        loop {
            // All that wait go at once, or on a busy machine the hops between threads set the pace.
            let mut jobs = Vec::new();
            tokio::select! {
                biased;
                count = waiting.recv_many(&mut jobs, ONE_TURN) => if count == 0 { return },
                () = context.stopping().cancelled() => return,
                () = tokio::time::sleep(next_look.unwrap_or_default()), if next_look.is_some() => {}
            }
            let turn =
                tokio::task::spawn_blocking(move || (coordinator.take_turn(jobs), coordinator));
            let Ok(done) = turn.await else { return };
            (next_look, coordinator) = done;
        }
    });
    Handle(jobs)
}

impl Coordinator {
    /// Returns how soon to look again, if anything is being held.
    fn take_turn(&mut self, jobs: Vec<(Job, Span)>) -> Option<Duration> {
        self.sessions.mind_the_clock(Timestamp::now());
        let believed = LazyCell::new(|| vox_context::deletable_before(self.context.home(), 0));
        self.sessions.prune(Timestamp::now(), || *believed, is_alive);
        // Reading the keys is what makes them known as secrets, whatever their shape.
        self.context.home().store().load_keys_only();
        for (job, span) in jobs {
            self.sweep_voice_prompts();
            // The panic is in the log, and one bad event must not end every session's notices.
            let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
                span.in_scope(|| job(self))
            }));
        }
        self.sweep_voice_prompts();
        self.tell_again(None, &Route::default());
        let next_look = self.release_held();
        if *self.saver.borrow() != self.sessions {
            self.saver.send_replace(self.sessions.clone());
        }
        next_look
    }

    /// Returns words for the agent, which may be none.
    pub(crate) fn handle(
        &mut self,
        request: HandleEventRequest,
        mut waiting: Option<Waiting>,
    ) -> String {
        let Some(wire) = request.event else { return String::new() };
        let at = request.event_time.and_then(|time| Timestamp::new(time.seconds, time.nanos).ok());
        let moment =
            Moment { now: at.unwrap_or_else(Timestamp::now), quiet: self.quiet_until().is_some() };
        let mut settings = Settings::default();
        settings.add_wire(Origin::Repo, &request.settings);
        settings.add_wire(Origin::Environment, &request.overrides);

        let mut event = Event::read(wire.clone(), settings.get(&keys::MAX_CHARS) as usize);
        let ends = match event {
            Event::Ended { handing_over } => Some(handing_over),
            _ => None,
        };
        let named = request.session.unwrap_or_default();
        let session = self.admit(&named, event == Event::Started { takes_over: true });
        let source = session.label();
        // Speech comes through a shell or the MCP server, which cannot tell.
        if !matches!(event, Event::Spoke(_) | Event::Unsaid(..)) {
            session.scripted = request.scripted;
        }
        // It would be announced under the name of a repo that it has left.
        if let Some(waiting) = waiting.as_mut().filter(|_| session.project != named.project) {
            waiting.effect = None;
        }
        let mut offer = self.offer(&wire, &mut event, waiting);
        let hint = self.mind_waiters(&event, &source);
        if asking::shows_progress(&wire) {
            self.heed_progress(&source);
        }
        let session = self.admit(&named, false);
        asking::prepare(offer.as_ref(), session);
        settings.add_wire(Origin::Session, &session.choices);
        session.sound = crate::session::Sound::of(&settings);
        let actions = policy::decide(event, &settings, session, moment);
        session.handing_over = ends == Some(true);
        let session = session.clone();
        if ends == Some(false) {
            self.sessions.forget(&session);
        }

        let voicing = vox_proto::synth::v1::Voicing {
            variant: session.variant,
            ..vox_runtime::voicing(&settings)
        };
        let route = Route { source, voicing, playback: request.playback };
        let is_holding = self.sessions.all.iter().any(Session::is_holding);
        if session.is_holding() || !is_holding {
            self.held_route = Some(route.clone());
        }
        let mut words: Vec<&str> = hint.as_deref().into_iter().collect();
        for action in actions {
            let listen = offer.take().map(|offer| (offer, &settings));
            words.extend(self.carry_out(action, &route, moment.now, listen));
        }
        words.join("\n\n")
    }

    fn carry_out(
        &mut self,
        action: Action,
        route: &Route,
        at: Timestamp,
        listen: Option<(asking::Offer, &Settings)>,
    ) -> Option<&'static str> {
        match action {
            Action::Hush => self.announcer.send(Announcement::Hush, route.clone()),
            Action::Announce(notice)
                if listen.is_none() && self.leaves_to_voice_prompt(&notice, &route.source) => {}
            Action::Announce(mut notice) => {
                let serial = self.next_serial();
                if let Some(session) = self.sessions.labelled(&route.source)
                    && notice.topic != Topic::Chatter
                {
                    session.held = None;
                    session.unheard = Some(Unheard::new(notice.clone(), at, serial));
                }
                self.overtake_voice_prompts(&route.source);
                let report = listen.and_then(|(offer, settings)| {
                    self.open_voice_prompt(offer, &mut notice, route, settings)
                });
                self.announce(notice, at, serial, route.clone(), report);
            }
            Action::StandBy(notice, utterance) => {
                let serial = self.next_serial();
                // A notice that is still to be heard matters as much, and there is room for one.
                let session = self.sessions.labelled(&route.source)?;
                session.unheard.get_or_insert(Unheard::new(notice, at, serial));
                self.announcer.send(Announcement::Watch(utterance, serial), route.clone());
            }
            Action::AskForSummary(phrase) => return Some(phrase),
            Action::Nudge => {
                tracing::info!(source = route.source, "[vibe-trace] nudge sent");
                return Some(wording::NUDGE);
            }
        }
        None
    }

    fn next_serial(&mut self) -> Serial {
        self.latest_serial.0 += 1;
        self.latest_serial
    }

    fn announce(
        &self,
        mut notice: Notice,
        at: Timestamp,
        serial: Serial,
        route: Route,
        report: Report,
    ) {
        if let Some(name) = absence::name_among_others(&route.playback, self.context.home()) {
            let name = wording::name(&name, "");
            notice.words = notice.words.map(|words| format!("From {name}. {words}"));
        }
        self.announcer.send(Announcement::Say(notice, at, serial, report), route);
    }

    pub(crate) fn admit(&mut self, named: &wire::Session, takes_over: bool) -> &mut Session {
        // A host in a container, or on another machine, has an id that means nothing here.
        let pid = Some(named.host_pid).filter(|pid| is_alive(*pid));
        self.sessions.admit(named, pid, takes_over, Timestamp::now())
    }

    /// Applies choices that have been checked. `None` forgets one.
    pub(crate) fn choose(
        &mut self,
        named: &wire::Session,
        changes: HashMap<&'static str, Option<String>>,
    ) -> Session {
        let session = self.admit(named, false);
        for (name, value) in changes {
            // An agent chose these words, and they are saved.
            let value = value.map(|value| vox_redact::redact(&value).into_owned());
            let before = set(&mut session.choices, name, value.clone());
            if name == keys::VIBE_MODE.setting.name && before != value {
                session.prompts_since_nudge = 0;
            }
            if name == keys::NOTIFY.setting.name && value.as_deref() == Some("n") {
                session.drop_news();
            }
            let trace = if name.starts_with("vibe") { "[vibe-trace] vibe set: " } else { "" };
            tracing::info!(
                setting = name,
                source = session.label(),
                "{trace}changed for one session"
            );
        }
        session.clone()
    }

    pub(crate) fn reset_vibe(&mut self, project: &str) {
        for session in self
            .sessions
            .all
            .iter_mut()
            .filter(|session| project.is_empty() || session.project == project)
        {
            session.choices.retain(|name, _| !name.starts_with("vibe"));
            session.prompts_since_nudge = 0;
        }
    }

    pub(crate) fn quiet_until(&self) -> Option<Timestamp> {
        let hours = self.context.home().settings().get(&keys::QUIET_HOURS);
        quiet::until(Timestamp::now(), self.sessions.snoozed_until, hours, TimeZone::system)
    }

    pub(crate) fn failure(&self) -> Option<Fault> {
        self.announcer.failure()
    }
}

fn set(
    choices: &mut BTreeMap<String, String>,
    name: &str,
    value: Option<String>,
) -> Option<String> {
    match value {
        Some(value) => choices.insert(name.into(), value),
        None => choices.remove(name),
    }
}

/// Signal 0 sends nothing. Another user's process is no host of ours.
fn is_alive(pid: u32) -> bool {
    i32::try_from(pid)
        .ok()
        .and_then(Pid::from_raw)
        .is_some_and(|pid| test_kill_process(pid).is_ok())
}
