//! The task that owns the process, and takes it through one turn after another.

use std::time::Duration;

use serde_json::Value;
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout, timeout_at};
use vox_runtime::{Fault, Reason};

use super::process::Process;
use super::program::{self, Program, ProgramEvent};
use super::reply::Reply;
use super::{Event, Job};
use crate::agent::{Kind, Tools};

const LONGEST_START: Duration = Duration::from_secs(60);
const LONGEST_SETTLING: Duration = Duration::from_secs(15);
/// Both programs ignore an interruption that comes before the turn is under way.
const BETWEEN_INTERRUPTIONS: Duration = Duration::from_millis(100);
/// Of model replies in one turn.
const MOST_ROUNDS: usize = 10;

pub(super) struct Driver {
    pub(super) program: Box<dyn Program>,
    pub(super) process: Process,
    pub(super) tools: Tools,
    /// How long it may write nothing in a turn.
    pub(super) time_limit: Duration,
}

/// How one message to the agent came out, short of losing the process.
enum Round {
    Answered,
    Interrupted,
    Failed(Fault),
}

impl Driver {
    /// Returns only when the process is of no more use.
    pub(super) async fn serve(&mut self, jobs: &mut mpsc::Receiver<Job>) -> Fault {
        let Err(fault) = self.take_turns(jobs).await;
        fault
    }

    async fn take_turns(
        &mut self,
        jobs: &mut mpsc::Receiver<Job>,
    ) -> Result<std::convert::Infallible, Fault> {
        self.send(self.program.greeting()).await?;
        while self.sign(LONGEST_START).await? != Some(ProgramEvent::Ready) {}
        let mut unsent = String::new();
        loop {
            let job = tokio::select! {
                Some(job) = jobs.recv() => job,
                line = self.process.next() => { line?; continue }
            };
            unsent += &job.prompt;
            // What was said in a turn that never began is not lost.
            if job.events.is_closed() {
                unsent.push('\n');
            } else {
                self.turn(std::mem::take(&mut unsent), &job).await?;
            }
        }
    }

    async fn turn(&mut self, mut prompt: String, job: &Job) -> Result<(), Fault> {
        for round in 1..=MOST_ROUNDS {
            let mut reply = Reply::new(&self.tools, job.takes_requests && round < MOST_ROUNDS);
            // Both programs take a message that starts with a slash for a command.
            let text = format!("{}\n{prompt}", self.tools.take_news());
            let text = self.tools.setup.redactor.redact(text.trim());
            let guard = if text.starts_with(['/', '!']) { "Said: " } else { "" };
            self.send(self.program.prompt(&format!("{guard}{text}"))).await?;
            let goes_on = match self.round(&mut reply, &job.events).await? {
                Round::Interrupted => return Ok(()),
                Round::Answered => see_requests_through(reply, &job.events).await,
                Round::Failed(fault) => {
                    let _ = job.events.send(Event::Failed(fault)).await;
                    return Ok(());
                }
            };
            if !goes_on || job.events.is_closed() {
                break;
            }
            let is_last = round + 1 == MOST_ROUNDS;
            prompt = if is_last { "Answer now, with no more tools." } else { "Go on." }.into();
        }
        let _ = job.events.send(Event::Complete).await;
        Ok(())
    }

    async fn round(
        &mut self,
        reply: &mut Reply,
        events: &mpsc::Sender<Event>,
    ) -> Result<Round, Fault> {
        loop {
            let sign = tokio::select! {
                biased;
                () = events.closed() => return self.settle().await.map(|()| Round::Interrupted),
                sign = self.sign(self.time_limit) => sign?,
            };
            let (told, is_over) = match sign {
                Some(ProgramEvent::Text(delta)) => (reply.feed(&delta), false),
                Some(ProgramEvent::Ended(None)) => (reply.end_message(), true),
                Some(ProgramEvent::Ended(Some(error))) => {
                    return Ok(Round::Failed(program::fault(self.program.name(), &error)));
                }
                Some(ProgramEvent::Ready) | None => continue,
            };
            for event in told {
                let _ = events.send(event).await;
            }
            if is_over {
                return Ok(Round::Answered);
            }
            if reply.is_too_long() {
                self.settle().await?;
                let message = "The call agent's reply is over the limit of 64 KiB. Ask for less.";
                return Ok(Round::Failed(Reason::CallAgentFailed.because(message)));
            }
        }
    }

    /// Stops the turn, and waits for its end.
    async fn settle(&mut self) -> Result<(), Fault> {
        let start = Instant::now();
        while start.elapsed() < LONGEST_SETTLING.min(self.time_limit) {
            self.send(self.program.interruption()).await?;
            let again = Instant::now() + BETWEEN_INTERRUPTIONS.max(start.elapsed() / 2);
            while let Ok(line) = timeout_at(again, self.process.next()).await {
                if let Some(ProgramEvent::Ended(_)) = self.program.read(&line?) {
                    return Ok(());
                }
            }
        }
        Err(self.hung())
    }

    async fn sign(&mut self, time_limit: Duration) -> Result<Option<ProgramEvent>, Fault> {
        let line = timeout(time_limit, self.process.next()).await.map_err(|_| self.hung())??;
        Ok(self.program.read(&line))
    }

    async fn send(&mut self, message: Value) -> Result<(), Fault> {
        timeout(self.time_limit, self.process.send(message)).await.map_err(|_| self.hung())?
    }

    fn hung(&self) -> Fault {
        let name = self.program.name();
        Reason::CallAgentFailed
            .because(format!("The call agent, {name}, is not answering. Call again."))
    }
}

/// Reports each outcome. Returns whether the agent should now be given them.
async fn see_requests_through(reply: Reply, events: &mpsc::Sender<Event>) -> bool {
    let (mut is_needed, mut asks_user) = (false, false);
    for pending in reply.requests {
        let (outcome, _) = tokio::select! {
            ended = pending => ended,
            () = events.closed() => return false,
        };
        asks_user |= matches!(outcome.kind, Kind::NeedsConfirmation(_));
        is_needed |= !(reply.has_spoken && matches!(outcome.kind, Kind::Noted(_)));
        let _ = events.send(Event::Tool(outcome)).await;
    }
    is_needed && !asks_user
}
