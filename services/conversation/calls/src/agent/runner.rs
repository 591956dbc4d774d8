//! The call agent: one process that does a whole call's thinking.

mod claude;
mod driver;
mod pi;
mod process;
mod program;
mod reply;

use tokio::sync::{mpsc, watch};
use tokio_util::sync::{CancellationToken, DropGuard};
use vox_runtime::{Fault, Reason};

use self::driver::Driver;
use crate::agent::{Briefing, Outcome, Tools, summary};

const MOST_WAITING_TURNS: usize = 64;
const MOST_WAITING_EVENTS: usize = 1024;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Event {
    /// Whole clauses to speak, redacted and free of the convention.
    Text(String),
    /// A tool has begun, ours or its own.
    Working,
    /// One of ours has ended. Unless it needs confirmation, the agent is told and the turn goes on.
    Tool(Outcome),
    /// The true end of the turn: its text is complete.
    Complete,
    Failed(Fault),
}

struct Job {
    prompt: String,
    takes_requests: bool,
    /// Cancelled once the prompt is known to be all that the user said. No tool runs before.
    sure: CancellationToken,
    events: mpsc::Sender<Event>,
}

/// Dropping it ends the process.
pub(crate) struct Agent {
    tools: Tools,
    jobs: mpsc::Sender<Job>,
    /// Its sender is dropped once the process has gone.
    failure: watch::Receiver<Option<Fault>>,
    closing: DropGuard,
}

impl Agent {
    /// Starts the one that `call.agent` names, if any. It warms up meanwhile; an early turn waits.
    pub(crate) async fn start(tools: &Tools, briefing: &Briefing) -> Result<Option<Self>, Fault> {
        let (own, briefing) = (tools.clone(), briefing.clone());
        let started = tokio::task::spawn_blocking(move || Driver::start(own, &briefing)).await??;
        let Some(mut driver) = started else { return Ok(None) };
        let ((jobs, mut waiting), (failed, failure)) =
            (mpsc::channel(MOST_WAITING_TURNS), watch::channel(None));
        let closing = tools.setup.context.stopping().child_token();
        let closed = closing.clone();
        tools.setup.context.spawn(async move {
            let ran = closed.run_until_cancelled(driver.run(&mut waiting)).await;
            failed.send_replace(Some(ran.and_then(Result::err).unwrap_or_else(ended)));
            drop(waiting);
            driver.process.end().await;
        });
        Ok(Some(Self { tools: tools.clone(), jobs, failure, closing: closing.drop_guard() }))
    }

    /// A turn, which begins once those before it have ended or been dropped.
    ///
    /// The results of tools whose turn was interrupted go with it.
    pub(crate) fn ask(&self, prompt: &str) -> Turn {
        self.turn(prompt.into(), true).made_sure()
    }

    /// The same for words that may not be the user's last. Its tools wait for [`Turn::made_sure`].
    pub(crate) fn ask_early(&self, prompt: &str) -> Turn {
        self.turn(prompt.into(), true)
    }

    /// The last turn: the call's summary in Markdown, with its notes.
    pub(crate) async fn summarize(&self, transcript: &str) -> Result<String, Fault> {
        let (mut turn, mut written) =
            (self.turn(summary::prompt(transcript), false).made_sure(), String::new());
        loop {
            match turn.next().await {
                Event::Text(text) => written += &text,
                Event::Working | Event::Tool(_) => written.push('\n'),
                Event::Complete => return Ok(summary::tidy(&written, &self.tools.notes())),
                Event::Failed(fault) => return Err(fault),
            }
        }
    }

    /// Resolves if the process dies or hangs, between turns too.
    pub(crate) fn failed(&self) -> impl Future<Output = Fault> + Send + use<> {
        failure_of(self.failure.clone())
    }

    /// Returns once the process has gone.
    pub(crate) async fn close(mut self) {
        drop(self.closing);
        while self.failure.changed().await.is_ok() {}
    }

    fn turn(&self, prompt: String, takes_requests: bool) -> Turn {
        let (events, arriving) = mpsc::channel(MOST_WAITING_EVENTS);
        let sure = CancellationToken::new();
        let job = Job { prompt, takes_requests, sure: sure.clone(), events };
        if let Err(mpsc::error::TrySendError::Full(job)) = self.jobs.try_send(job) {
            let full = Reason::QueueFull.because("The call agent has too much to answer. Wait.");
            let _ = job.events.try_send(Event::Failed(full));
        }
        Turn { events: arriving, sure, failure: self.failure.clone() }
    }
}

/// One turn of the agent's. Dropping it interrupts the agent; tools that have begun run on.
pub(crate) struct Turn {
    events: mpsc::Receiver<Event>,
    sure: CancellationToken,
    failure: watch::Receiver<Option<Fault>>,
}

impl Turn {
    pub(crate) fn made_sure(self) -> Self {
        self.sure.cancel();
        self
    }

    /// Cancel-safe. `Complete` or `Failed` is the last.
    pub(crate) async fn next(&mut self) -> Event {
        match self.events.recv().await {
            Some(event) => event,
            None => Event::Failed(failure_of(self.failure.clone()).await),
        }
    }
}

async fn failure_of(mut failure: watch::Receiver<Option<Fault>>) -> Fault {
    let fault = failure.wait_for(Option::is_some).await.ok().and_then(|fault| fault.clone());
    fault.unwrap_or_else(ended)
}

fn ended() -> Fault {
    Reason::ShuttingDown.because("The call agent has been closed. Call again.")
}
