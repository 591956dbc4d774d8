//! Starts the call agent's process, and takes it through one turn after another.

use std::convert::Infallible;
use std::time::Duration;

use serde_json::Value;
use tokio::process::Command;
use tokio::sync::mpsc::{Receiver, Sender};
use tokio::time::{Instant, timeout, timeout_at};
use vox_hosts::Environment;
use vox_runtime::{Fault, Reason};
use vox_settings::keys::{self, CallAgent};

use super::claude::Claude;
use super::pi::Pi;
use super::process::Process;
use super::program::{Program, ProgramEvent, fault};
use super::reply::Reply;
use super::{Event, Job};
use crate::agent::{Briefing, Kind, Tools};

/// The bounds, in seconds, on how long it may write nothing in a turn.
const SILENCE_LIMITS: (u32, u32) = (10, 60);
const LONGEST_START: Duration = Duration::from_secs(60);
const INTERRUPT_TIMEOUT: Duration = Duration::from_secs(15);
/// Both programs ignore an interruption that comes before the turn is under way.
const BETWEEN_INTERRUPTIONS: Duration = Duration::from_millis(100);
/// Of model replies in one turn.
const MOST_ROUNDS: usize = 10;

const UNFINISHED: &str = "[The user had not finished. Your last reply was thrown away unheard, and none of its tools ran. Go by what follows instead.]\n";

pub(super) struct Driver {
    program: Box<dyn Program>,
    pub(super) process: Process,
    tools: Tools,
    /// How long it may write nothing in a turn.
    time_limit: Duration,
}

impl Driver {
    /// `None` if the settings ask for no agent. It blocks.
    pub(super) fn start(tools: Tools, briefing: &Briefing) -> Result<Option<Self>, Fault> {
        let (home, variables) = (tools.setup.context.home(), &tools.setup.variables);
        let settings = home.settings();
        let candidates: Vec<Box<dyn Program>> = match settings.get(&keys::CALL_AGENT) {
            CallAgent::None => return Ok(None),
            CallAgent::Pi => vec![Box::<Pi>::default()],
            CallAgent::Claude => vec![Box::<Claude>::default()],
            CallAgent::Auto => vec![Box::<Pi>::default(), Box::<Claude>::default()],
        };
        let names = candidates.iter().map(|it| it.host().name()).collect::<Vec<_>>().join(" or ");
        let bare = Environment::for_agent(home, "", variables)?;
        let installed = |it: Box<dyn Program>| Some((bare.find(it.host().name()).ok()?, it));
        let (path, program) = candidates.into_iter().find_map(installed).ok_or_else(|| {
            Reason::NotInstalled.because(format!("A call needs {names} on the PATH. Install it."))
        })?;

        let folder =
            vox_platform::fs::temporary(0o700).prefix("call-").tempdir_in(home.folder("run")?)?;
        let instructions = folder.path().join("instructions.md");
        fs_err::write(&instructions, briefing.for_call_agent(&tools.specs()))?;
        let mut environment = Environment::for_agent(home, program.host().variables(), variables)?;

        let mut command = Command::new(path);
        command.args(program.prepare(&instructions, &mut environment)?);
        if let Some(model) = settings.get(&keys::CALL_AGENT_MODEL) {
            command.arg("--model").arg(model);
        }
        // Outside the repo, none of the repo's settings reach it.
        command.current_dir(&folder).env_clear().envs(&environment.0).env("PWD", folder.path());
        let process = Process::spawn(program.host().name(), command, folder)?;
        let idle = settings.get(&keys::CALL_IDLE_SECONDS).clamp(SILENCE_LIMITS.0, SILENCE_LIMITS.1);
        Ok(Some(Self { program, process, tools, time_limit: Duration::from_secs(idle.into()) }))
    }

    /// Returns only when the process is of no more use.
    pub(super) async fn run(&mut self, jobs: &mut Receiver<Job>) -> Result<Infallible, Fault> {
        self.send(self.program.greeting()).await?;
        while self.next_event(LONGEST_START).await? != Some(ProgramEvent::Ready) {}
        let mut unsent = String::new();
        loop {
            let job = tokio::select! {
                Some(job) = jobs.recv() => job,
                line = self.process.next() => { line?; continue }
            };
            if !job.events.is_closed() {
                self.turn(std::mem::take(&mut unsent) + &job.prompt, &job).await?;
                if !job.sure.is_cancelled() {
                    unsent = UNFINISHED.into();
                }
            } else if job.sure.is_cancelled() {
                // What was said in a turn that never began is not lost.
                unsent += &format!("{}\n", job.prompt);
            }
        }
    }

    async fn turn(&mut self, mut prompt: String, job: &Job) -> Result<(), Fault> {
        for round in 1..=MOST_ROUNDS {
            let mut reply =
                Reply::new(&self.tools, job.takes_requests && round < MOST_ROUNDS, &job.sure);
            // Both programs take a message that starts with a slash for a command.
            let text = format!("{}\n{prompt}", self.tools.state().take_news());
            let text = self.tools.setup.redactor.redact(text.trim());
            let guard = if text.starts_with(['/', '!']) { "Said: " } else { "" };
            self.send(self.program.prompt(&format!("{guard}{text}"))).await?;
            if !self.relay(&mut reply, &job.events).await? {
                return Ok(());
            }
            tokio::select! {
                biased;
                () = job.sure.cancelled() => {}
                () = job.events.closed() => return Ok(()),
            }
            for event in reply.start_held() {
                let _ = job.events.send(event).await;
            }
            if !await_tools(reply, &job.events).await || job.events.is_closed() {
                break;
            }
            let is_last = round + 1 == MOST_ROUNDS;
            prompt = if is_last { "Answer now, with no more tools." } else { "Go on." }.into();
        }
        let _ = job.events.send(Event::Complete).await;
        Ok(())
    }

    /// Passes on one reply as it is written. Returns false if it failed or was interrupted.
    async fn relay(&mut self, reply: &mut Reply, events: &Sender<Event>) -> Result<bool, Fault> {
        let fault = loop {
            let event = tokio::select! {
                biased;
                () = events.closed() => return self.interrupt().await.map(|()| false),
                () = reply.until_held_may_start() => {
                    for event in reply.start_held() {
                        let _ = events.send(event).await;
                    }
                    continue;
                }
                event = self.next_event(self.time_limit) => event?,
            };
            let (told, is_over) = match event {
                Some(ProgramEvent::Text(delta)) => (reply.feed(&delta), false),
                Some(ProgramEvent::Ended(None)) => (reply.end_message(), true),
                Some(ProgramEvent::Ended(Some(why))) => break fault(self.process.name, &why),
                Some(ProgramEvent::Ready) | None => continue,
            };
            for event in told {
                let _ = events.send(event).await;
            }
            if is_over {
                return Ok(true);
            }
            if reply.is_too_long() {
                self.interrupt().await?;
                let message = "The call agent's reply is over the limit of 64 KiB. Ask for less.";
                break Reason::CallAgentFailed.because(message);
            }
        };
        let _ = events.send(Event::Failed(fault)).await;
        Ok(false)
    }

    /// Stops the turn, and waits for its end.
    async fn interrupt(&mut self) -> Result<(), Fault> {
        let start = Instant::now();
        while start.elapsed() < INTERRUPT_TIMEOUT.min(self.time_limit) {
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

    async fn next_event(&mut self, time_limit: Duration) -> Result<Option<ProgramEvent>, Fault> {
        let line = timeout(time_limit, self.process.next()).await.map_err(|_| self.hung())??;
        Ok(self.program.read(&line))
    }

    async fn send(&mut self, message: Value) -> Result<(), Fault> {
        timeout(self.time_limit, self.process.send(message)).await.map_err(|_| self.hung())?
    }

    fn hung(&self) -> Fault {
        let name = self.process.name;
        Reason::CallAgentFailed
            .because(format!("The call agent, {name}, is not answering. Call again."))
    }
}

/// Reports each outcome. Returns whether the agent should now be given them.
async fn await_tools(reply: Reply, events: &Sender<Event>) -> bool {
    let (mut is_needed, mut asks_user) = (false, false);
    for pending in reply.requests {
        let outcome = tokio::select! {
            outcome = pending => outcome,
            () = events.closed() => return false,
        };
        asks_user |= matches!(outcome.kind, Kind::NeedsConfirmation(_));
        is_needed |= !(reply.has_spoken && matches!(outcome.kind, Kind::Noted(_)));
        let _ = events.send(Event::Tool(outcome)).await;
    }
    is_needed && !asks_user
}
