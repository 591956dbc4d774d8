//! The one task that owns the [`Inbox`]. It gives it each input in turn, and carries out its effects.

mod effects;
mod looking;

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use tokio::sync::{mpsc, watch};
use tokio_util::sync::DropGuard;
use vox_commands::Commands;
use vox_listening::Listener;
use vox_platform::process::is_alive;
use vox_proto::conversation::{
    self as wire, AwaitAnswerResponse, HandleEventRequest, await_prompts_response::Order,
    handle_event_request::Event,
};
use vox_reach::Waiting;
use vox_runtime::{Actor, Blocking, Context, Fault, Job, Service};
use vox_settings::{Snapshot, keys};

use self::effects::relay_of;
use self::looking::is_watched;
use crate::announcer::Announcer;
use crate::inbox::{Answered, Hook, Inbox, Input, Now};
use crate::notice::{Serial, Speakers};
use crate::outage::Outage;
use crate::presence_watch::PresenceWatch;
use crate::receipts::{Pending, Receipts};
use crate::request::RequestId;
use crate::session::Session;
use crate::sessions::Sessions;
use crate::tasks::Tasks;
use crate::{pane, quiet, saved};

/// Room for the events of hooks that gave up waiting.
const MOST_WAITING: usize = 1024;
/// What an earlier daemon left unheard waits this long for the other services to start.
const FIRST_TICK: Duration = Duration::from_secs(1);

/// Relays look for a new daemon more often than this.
const RETURN_TIMEOUT: Duration = Duration::from_secs(3);
/// A hook is known to have waited, so it is given longer, as on a machine that is very busy.
const HOOK_RETURN_TIMEOUT: Duration = Duration::from_secs(15);
/// How often the programs of agents that are at work are looked at.
const LIFE_POLL: Duration = Duration::from_secs(5);

pub(crate) type Orders = mpsc::Sender<Order>;
/// The way back to a hook that waits.
pub(crate) type Answers = mpsc::Sender<AwaitAnswerResponse>;

pub(crate) struct Coordinator {
    pub(crate) inbox: Inbox,
    pub(crate) announcer: Announcer,
    tasks: Tasks,
    saver: watch::Sender<Sessions>,
    running: Vec<(Serial, DropGuard)>,
    hooks: BTreeMap<RequestId, (Answers, DropGuard)>,
    /// The hosts that take prompts, each under the id that its session had then.
    relays: BTreeMap<String, (Orders, DropGuard)>,
    receipts: Receipts,
    pub(crate) listed: watch::Sender<Vec<wire::Request>>,
    /// The same, for banners and the phone.
    waiting: watch::Sender<Option<Waiting>>,
    /// Those of the latest event. The user is taken to sit beside them.
    speakers: Speakers,
    presence: PresenceWatch,
    started: Instant,
    next_tick: Option<Duration>,
}

pub(crate) fn start(
    context: &Context,
    listener: Listener,
    commands: Commands,
    waiting: watch::Sender<Option<Waiting>>,
) -> Actor<Coordinator> {
    let mut under_way = commands.under_way();
    let (actor, mailbox) = Actor::<Coordinator>::new(Service::Conversation, MOST_WAITING);
    let (inputs, mut from_tasks) = mpsc::channel(MOST_WAITING);
    let (sessions, saver) = saved::keep(context);
    let outage = Outage::new(context);
    let coordinator = Coordinator {
        inbox: Inbox::new(sessions),
        announcer: Announcer::start(context, outage.clone(), inputs.clone()),
        presence: PresenceWatch::start(context, outage, inputs.clone()),
        waiting,
        speakers: None,
        tasks: Tasks { context: context.clone(), listener, commands, inputs },
        saver,
        running: Vec::new(),
        hooks: BTreeMap::new(),
        relays: BTreeMap::new(),
        receipts: Receipts::default(),
        listed: watch::Sender::default(),
        started: Instant::now(),
        next_tick: Some(FIRST_TICK),
    };
    Blocking::spawn(context, "session coordinator", mailbox, || coordinator);
    let own = actor.clone();
    context.spawn_until_stopped(async move {
        loop {
            let input = tokio::select! {
                biased;
                Ok(()) = under_way.changed() => Input::InCommand(*under_way.borrow_and_update() > 0),
                Some(input) = from_tasks.recv() => input,
                else => return,
            };
            drop(own.tell(|coordinator| coordinator.step(input, None)).await);
        }
    });
    actor
}

impl Blocking for Coordinator {
    fn take_turn(&mut self, jobs: Vec<Job<Self>>) {
        let home = self.tasks.context.home().clone();
        let believed = LazyCell::new(|| vox_context::deletable_before(&home, 0));
        self.inbox.sessions.mind_the_clock(Timestamp::now());
        let is_idle = jobs.is_empty();
        self.look_at_hosts(is_idle);
        self.inbox.sessions.prune(Timestamp::now(), || *believed, is_alive);
        for job in jobs {
            // The panic is in the log, and one bad event must not end every session's notices.
            let _ = catch_unwind(AssertUnwindSafe(|| job(self)));
        }
        if is_idle {
            // A reminder may be due.
            self.look_at_dialogs();
        }
        // What an earlier daemon left to tell must not be spoken into a meeting either.
        self.mind_presence(
            self.inbox
                .sessions
                .all
                .iter()
                .any(|it| it.is_holding() || !it.requests.is_empty() || it.unheard.is_some()),
        );
        self.step(Input::Tick, None);
        self.running.retain(|(serial, _)| self.inbox.wants(*serial));
        self.hooks.retain(|request, _| self.inbox.is_open(*request));
        self.relays.retain(|_, (orders, _)| !orders.is_closed());
        let all = &self.inbox.sessions.all;
        self.receipts.of_interruptions(|source| {
            !all.iter().any(|it| it.is_at_work() && it.label() == source)
        });
        let requests = self.with(|inbox, now| inbox.list("", now)).unwrap_or_default();
        self.listed.send_if_modified(|shown| std::mem::replace(shown, requests.clone()) != *shown);
        let waiting = Some(Waiting { requests, speakers: self.speakers.clone() });
        self.waiting.send_if_modified(|shown| std::mem::replace(shown, waiting) != *shown);
        // A hook that waits ends with its agent, which saves looking.
        let has_hook = |it: &Session| it.requests.iter().any(|it| self.hooks.contains_key(&it.id));
        // No hook tells of a typed answer, and its banner or push must not outlive it.
        let may_be_typed =
            |it: &Session| it.requests.iter().any(|it| !it.details.state_file.is_empty());
        let is_polled = |it: &Session| (is_watched(it) && !has_hook(it)) || may_be_typed(it);
        if self.inbox.sessions.all.iter().any(is_polled) {
            self.next_tick = Some(self.next_tick.map_or(LIFE_POLL, |wait| wait.min(LIFE_POLL)));
        }
        if *self.saver.borrow() != self.inbox.sessions {
            self.saver.send_replace(self.inbox.sessions.clone());
        }
    }

    fn next_turn(&self) -> Option<Duration> {
        self.next_tick
    }
}

impl Coordinator {
    /// Returns words for the agent, which may be none.
    pub(crate) fn handle(
        &mut self,
        request: HandleEventRequest,
        waiting: Option<(Option<wire::Effect>, Answers)>,
        resumes: bool,
    ) -> String {
        let (waits, answers) = waiting.unzip();
        self.speakers.clone_from(&request.playback);
        self.presence.follow(Some(self.speakers.clone()));
        // A hook may wait for the answer to a prompt, which is seldom worth a sound.
        if !matches!(request.event, Some(Event::Started(_) | Event::Prompted(_))) {
            self.presence.wait_until_known();
        }
        let pid = request.session.as_ref().and_then(watchable);
        if let Some((named, prompt)) = request.session.as_ref().zip(request.prompt.as_ref()) {
            self.settle_prompt(&named.id, &prompt.fingerprint, Ok(wire::Receipt::Delivered));
        }
        self.step(Input::Hook(Box::new(Hook { request, pid, waits, resumes })), answers)
    }

    /// With a way to hear that what it awaits has happened.
    pub(crate) fn answer(
        &mut self,
        asked: wire::AnswerRequest,
    ) -> Result<(Answered, Pending), Fault> {
        let answered = self.act(|inbox, now| inbox.answer(asked, now))?;
        let pending = self.receipts.wait_for(answered.awaited.clone());
        Ok((answered, pending))
    }

    pub(crate) fn settle_prompt(
        &mut self,
        id: &str,
        fingerprint: &str,
        outcome: Result<wire::Receipt, Fault>,
    ) {
        if let Some(session) = self.inbox.sessions.all.iter().find(|it| it.is_known_by(id)) {
            self.receipts.of_prompt(&session.label(), fingerprint, outcome);
        }
    }

    /// A later relay for the same session takes the place of this one.
    pub(crate) fn add_relay(&mut self, session: String, orders: Orders) {
        let relay = orders.clone();
        self.relays.insert(session, (orders, self.tick_after(async move { relay.closed().await })));
    }

    /// Nothing is sensed while no session lives.
    fn mind_presence(&self, must_know: bool) {
        self.presence.follow((!self.inbox.sessions.all.is_empty()).then(|| self.speakers.clone()));
        if must_know {
            self.presence.wait_until_known();
        }
    }

    pub(crate) fn is_quiet(&mut self) -> bool {
        self.mind_presence(true);
        self.with(|_, now| now.is_quiet())
    }

    fn step(&mut self, input: Input, answers: Option<Answers>) -> String {
        let effects = self.with(|inbox, now| inbox.step(input, now));
        self.carry_out(effects, answers)
    }

    /// Does `work` on the inbox, and carries out what comes of it.
    pub(crate) fn act<T>(&mut self, work: impl FnOnce(&mut Inbox, &Now) -> T) -> T {
        self.look_at_dialogs();
        let (result, effects) = self.with(|inbox, now| (work(inbox, now), inbox.take_effects()));
        self.carry_out(effects, None);
        result
    }

    fn with<T>(&mut self, work: impl FnOnce(&mut Inbox, &Now) -> T) -> T {
        let settings = self.settings();
        let now = Now {
            time: Timestamp::now(),
            quiet_until: self.quiet_until(),
            settings: &settings,
            presence: self.presence.now(),
            is_looked_at: &pane::is_looked_at,
            away: self.announcer.away(),
            has_hook: &|request| self.hooks.get(&request).is_some_and(|it| !it.0.is_closed()),
            may_get_hook_back: &|request| {
                !self.hooks.contains_key(&request) && self.started.elapsed() < HOOK_RETURN_TIMEOUT
            },
            takes_prompts: &|session| {
                relay_of(&self.relays, session).is_some()
                    || self.tasks.listener.has_waiter(&session.id)
            },
            is_starting: self.started.elapsed() < RETURN_TIMEOUT,
        };
        let result = work(&mut self.inbox, &now);
        self.next_tick = self.inbox.next_tick(&now);
        result
    }

    /// Applies choices that have been checked. `None` forgets one.
    pub(crate) fn choose(
        &mut self,
        named: &wire::Session,
        changes: Vec<(&'static str, Option<String>)>,
    ) -> &Session {
        let redactor = self.settings().redactor;
        let session =
            self.inbox.sessions.admit(named, watchable(named), false, Timestamp::now(), &redactor);
        for (name, value) in changes {
            // An agent chose these words, and they are saved.
            session.choose(name, value.map(|value| redactor.redact(&value).into_owned()));
            let trace = if name.starts_with("vibe") { "[vibe-trace] vibe set: " } else { "" };
            tracing::info!(
                setting = name,
                source = session.label(),
                "{trace}changed for one session"
            );
        }
        session
    }

    fn settings(&self) -> Snapshot {
        self.tasks.context.home().settings()
    }

    pub(crate) fn quiet_until(&self) -> Option<Timestamp> {
        let (snooze, hours) =
            (self.inbox.sessions.snoozed_until, self.settings().get(&keys::QUIET_HOURS));
        quiet::until(Timestamp::now(), snooze, hours, TimeZone::system)
    }

    /// Why the latest voice prompt could not listen, for as long as listening is wanted.
    pub(crate) fn listening_failure(&self) -> Option<Fault> {
        let settings = self.settings();
        let is_wanted = settings.get(&keys::ANSWER_BY_VOICE) || settings.get(&keys::HANDS_FREE);
        self.inbox.listening_failure.clone().filter(|_| is_wanted)
    }
}

/// A host in a container, or on another machine, has a process id that means nothing here.
fn watchable(session: &wire::Session) -> Option<u32> {
    Some(session.host_pid).filter(|pid| is_alive(*pid))
}
