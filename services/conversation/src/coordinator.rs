//! The one task that owns the [`Inbox`]. It gives it each input in turn, and carries out its effects.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use tokio::sync::{mpsc, watch};
use tokio_util::sync::{CancellationToken, DropGuard};
use tracing::Instrument;
use vox_listening::Listener;
use vox_platform::process::is_alive;
use vox_proto::conversation::{self as wire, AwaitAnswerResponse, HandleEventRequest};
use vox_runtime::{Actor, Blocking, Context, Fault, Job, Service};
use vox_settings::{Snapshot, keys};

use crate::announcer::Announcer;
use crate::inbox::{Effect, Hook, Inbox, Input, Now};
use crate::notice::Serial;
use crate::request::RequestId;
use crate::session::Session;
use crate::sessions::Sessions;
use crate::tasks::Tasks;
use crate::{quiet, saved};

/// Room for the events of hooks that gave up waiting.
const MOST_WAITING: usize = 1024;
/// What an earlier daemon left unheard waits this long for the other services to start.
const FIRST_TICK: Duration = Duration::from_secs(1);

/// The way back to a hook that waits.
pub(crate) type Answers = mpsc::Sender<AwaitAnswerResponse>;

pub(crate) struct Coordinator {
    pub(crate) inbox: Inbox,
    pub(crate) announcer: Announcer,
    tasks: Tasks,
    saver: watch::Sender<Sessions>,
    running: Vec<(Serial, DropGuard)>,
    hooks: BTreeMap<RequestId, (Answers, DropGuard)>,
    next_tick: Option<Duration>,
}

pub(crate) fn start(context: &Context, listener: Listener) -> Actor<Coordinator> {
    let (actor, mailbox) = Actor::<Coordinator>::new(Service::Conversation, MOST_WAITING);
    let (inputs, mut from_tasks) = mpsc::channel(MOST_WAITING);
    let (sessions, saver) = saved::keep(context);
    let coordinator = Coordinator {
        inbox: Inbox::new(sessions),
        announcer: Announcer::start(context, inputs.clone()),
        tasks: Tasks { context: context.clone(), listener, inputs },
        saver,
        running: Vec::new(),
        hooks: BTreeMap::new(),
        next_tick: Some(FIRST_TICK),
    };
    Blocking::spawn(context, "session coordinator", mailbox, || coordinator);
    let own = actor.clone();
    context.spawn_until_stopped(async move {
        while let Some(input) = from_tasks.recv().await {
            drop(own.tell(|coordinator| coordinator.step(input, None)).await);
        }
    });
    actor
}

impl Blocking for Coordinator {
    fn take_turn(&mut self, jobs: Vec<Job<Self>>) {
        let believed =
            LazyCell::new(|| vox_context::deletable_before(self.tasks.context.home(), 0));
        self.inbox.sessions.mind_the_clock(Timestamp::now());
        self.inbox.sessions.prune(Timestamp::now(), || *believed, is_alive);
        for job in jobs {
            // The panic is in the log, and one bad event must not end every session's notices.
            let _ = catch_unwind(AssertUnwindSafe(|| job(self)));
        }
        self.step(Input::Tick, None);
        self.running.retain(|(serial, _)| self.inbox.wants(*serial));
        self.hooks.retain(|request, _| self.inbox.may_answer(*request));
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
    ) -> String {
        let (waits, answers) = waiting.unzip();
        let pid = request.session.as_ref().and_then(watchable);
        self.step(Input::Hook(Box::new(Hook { request, pid, waits })), answers)
    }

    fn step(&mut self, input: Input, mut answers: Option<Answers>) -> String {
        let settings = self.settings();
        let now = Now {
            time: Timestamp::now(),
            quiet_until: self.quiet_until(),
            settings: &settings,
            away: self.announcer.away(),
            has_hook: &|request| self.hooks.get(&request).is_some_and(|it| !it.0.is_closed()),
            has_waiter: &|session| self.tasks.listener.has_waiter(session),
        };
        let (effects, mut words) = (self.inbox.step(input, &now), Vec::new());
        self.next_tick = self.inbox.next_tick(&now);
        for effect in effects {
            match effect {
                Effect::Hush(route) => self.announcer.hush(route),
                Effect::Say { serial, notice, happened, route } => {
                    self.announcer.say(serial, notice, happened, route);
                }
                Effect::Start(serial, task) => {
                    self.running.push((serial, self.spawn(self.tasks.clone().run(serial, task))));
                }
                Effect::TellAgent(more) => words.push(more),
                Effect::KeepHook(request) => {
                    let Some(answers) = answers.take() else { continue };
                    let hook = answers.clone();
                    let leaving = self.spawn(async move {
                        hook.closed().await;
                        Input::Tick
                    });
                    self.hooks.insert(request, (answers, leaving));
                }
                Effect::Answer(request, answer) => {
                    if let Some((hook, _)) = self.hooks.remove(&request) {
                        drop(hook.try_send(AwaitAnswerResponse { answer: Some(answer) }));
                    }
                }
                Effect::Reply(session, reply) => _ = self.tasks.listener.release(&session, reply),
            }
        }
        words.join("\n\n")
    }

    /// The task ends when the guard is dropped.
    fn spawn(&self, task: impl Future<Output = Input> + Send + 'static) -> DropGuard {
        let (unwanted, inputs) = (CancellationToken::new(), self.tasks.inputs.clone());
        let guard = unwanted.clone().drop_guard();
        let run = async move {
            if let Some(input) = unwanted.run_until_cancelled(task).await {
                drop(inputs.send(input).await);
            }
        };
        self.tasks.context.spawn_until_stopped(run.in_current_span());
        guard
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
