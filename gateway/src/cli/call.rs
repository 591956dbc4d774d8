//! `vox call`.

mod captions;

use futures::StreamExt;
use serde_json::json;
use vox_proto::conversation::CallState;
use vox_runtime::Fault;

use super::output::{Output, Reply, clock, counted};
use crate::clients::Clients;
use crate::ops::call::{self, CallStatus, Log, Subject, Turn, Update};
use crate::ops::word;

#[derive(clap::Subcommand)]
pub(super) enum Call {
    /// Talk about the work, with captions, until you say goodbye or press Ctrl-C
    Start {
        /// What to talk about
        topic: Vec<String>,
        /// The agent session to talk about [default: the latest in this repo]
        #[arg(long, value_name = "ID")]
        session: Option<String>,
        /// Return once the microphone is open, and leave the call going
        #[arg(long)]
        no_wait: bool,
    },
    /// Hang up, and return once the summary is written
    Stop,
    /// Show the call in progress, and the wake phrase
    Status,
    /// Point the call at another agent session
    Transfer {
        /// Its id, or its project's name [default: the latest other session]
        to: Option<String>,
        /// The same
        #[arg(long, value_name = "ID", conflicts_with = "to")]
        session: Option<String>,
    },
    /// Show the latest call's transcript, notes and summary
    Log,
    /// Give its notes and summary to an agent session, as the next prompt
    Send {
        /// A session's name [default: the one that the call was about]
        who: Vec<String>,
    },
    /// Delete the agent and tools that calls have had made at ElevenLabs
    Teardown,
}

impl Call {
    pub(super) async fn run(self, clients: &Clients, output: Output) -> Result<Reply, Fault> {
        match self {
            Self::Start { topic, session, no_wait } => {
                let (topic, session) = (topic.join(" "), session.unwrap_or_default());
                let subject = Subject { topic, session, ..Subject::default() };
                start(clients, subject, no_wait, output).await
            }
            Self::Stop => stop(clients, output).await,
            Self::Status => {
                let status = call::status(clients).await?;
                let mut lines =
                    vec![status.call.as_ref().map_or("There is no call.".into(), about)];
                lines.extend(wake_phrase(&status));
                Ok(Reply::new(&status, lines.join("\n")).remark(status.wake_problem.clone()))
            }
            Self::Transfer { to, session } => {
                let call = call::transfer(clients, to.or(session).unwrap_or_default()).await?;
                Ok(Reply::new(&call, about(&call)))
            }
            Self::Send { who } => {
                Ok(super::inbox::receipt(&call::send_notes(clients, who.join(" ")).await?, ""))
            }
            Self::Teardown => {
                let gone = call::tear_down(clients).await?;
                let (agents, tools) = (counted(gone.agents, "agent"), counted(gone.tools, "tool"));
                let text = format!("Deleted {agents} and {tools} at ElevenLabs.");
                Ok(Reply::new(&json!({ "agents": gone.agents, "tools": gone.tools }), text))
            }
            Self::Log => {
                let log = call::latest(clients).await?;
                let mut lines = vec![about(&log.call)];
                lines.extend(log.turns.iter().map(Turn::line));
                lines.extend(log.notes.iter().map(|note| format!("note: {note}")));
                lines.extend(log.summary.iter().map(|summary| format!("\n{summary}")));
                let remarks = [&log.call.detail, &log.call.summary_problem];
                Ok(Reply::new(&log, lines.join("\n"))
                    .remark(remarks.into_iter().flatten().cloned()))
            }
        }
    }
}

async fn start(
    clients: &Clients,
    subject: Subject,
    no_wait: bool,
    output: Output,
) -> Result<Reply, Fault> {
    let mut call = call::start(clients, None, subject, no_wait).await?;
    let is_open = call.log.call.ending.is_none();
    if is_open && no_wait {
        return Ok(Reply::new(&call.log.call, about(&call.log.call)));
    }
    if is_open && !output.json && !output.quiet {
        output.note("Say goodbye or press Ctrl-C to hang up. `vox call log` will have it all.");
        captions::show(&mut call).await;
    }
    while call.next().await.is_some() {}
    Ok(ended(&call.log))
}

fn ended(log: &Log) -> Reply {
    let summary = log.summary.as_ref().map(|summary| format!("\n{summary}")).unwrap_or_default();
    let reply = Reply::new(log, summary);
    match log.call.detail.clone() {
        Some(detail) => reply.error(detail),
        None => reply.remark(log.call.summary_problem.clone()).remark(
            log.summary
                .as_ref()
                .and(log.call.session.as_ref())
                .map(|_| "`vox call send` gives this to the session that it was about.".into()),
        ),
    }
}

async fn stop(clients: &Clients, output: Output) -> Result<Reply, Fault> {
    let mut call = call::stop(clients).await?;
    output.note("Hung up.");
    let mut updates = call::watch(clients).await?;
    // It may have ended before the watch began.
    let is_unfinished = call::status(clients).await?.call.is_some_and(|it| it.id == call.id);
    while is_unfinished && let Some(update) = updates.next().await {
        if matches!(update?, Update::Call(it) if it.id != call.id || it.state == CallState::Ended) {
            break;
        }
    }
    let log = call::latest(clients).await.ok().filter(|log| log.call.id == call.id);
    let summary = log.and_then(|log| {
        call = log.call;
        log.summary
    });
    Ok(Reply::new(&call, summary.unwrap_or_default()).remark(call.summary_problem.clone()))
}

pub(super) fn about(call: &call::Call) -> String {
    let project = call.project.as_ref().map(|name| format!(" about {name}")).unwrap_or_default();
    let topic = call.topic.as_ref().map(|topic| format!(" (“{topic}”)")).unwrap_or_default();
    let since = call.start_time.map(clock).unwrap_or_default();
    let state = match &call.ending {
        Some(ending) if call.state == CallState::Ended => format!("ended, {ending}"),
        _ => word(call.state),
    };
    format!("{} call{project}{topic} from {since}: {}", call.engine, state.replace('_', " "))
}

pub(super) fn wake_phrase(status: &CallStatus) -> Option<String> {
    status.wake_phrase.as_ref().map(|phrase| format!("“{phrase}” starts a call, or a command"))
}
