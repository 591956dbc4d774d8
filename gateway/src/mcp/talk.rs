//! The `talk` tool, which lasts for a voice call and returns what came of it.

use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::{MetaObject, ProgressNotificationParam, Tool};
use rmcp::service::RequestContext;
use serde::Deserialize;
use serde_json::{Value, json};
use vox_runtime::Fault;

use super::arguments;
use crate::agent_session::AgentSession;
use crate::clients::Clients;
use crate::ops::call::{self, Log, Subject, Turn, Update};

pub(super) const NAME: &str = "talk";

/// Hosts give up on a tool that is silent for long.
const PROGRESS_INTERVAL: Duration = Duration::from_secs(10);
/// Past 50,000 characters Claude Code gives the model a file's name, unless a tool asks for more.
const LONGEST_RESULT: u32 = 500_000;

#[derive(Deserialize, schemars::JsonSchema)]
pub(super) struct Arguments {
    #[schemars(required)]
    topic: Option<String>,
    snapshot: Option<String>,
}

pub(super) fn tool() -> Tool {
    let description = "Hold a live voice call with the user, only when they ask. It returns the \
        summary, notes and transcript when they hang up. `snapshot` is what the caller should know: \
        the task, decisions, and code you looked up (about 10 KB, at most 64).";
    let limit = [("anthropic/maxResultSizeChars".into(), LONGEST_RESULT.into())];
    arguments::tool_taking::<Arguments>(NAME, description)
        .with_meta(MetaObject(limit.into_iter().collect()))
}

/// Dropping this hangs up.
pub(super) async fn call(
    mut clients: Clients,
    mut session: AgentSession,
    asked: Arguments,
    request: &RequestContext<RoleServer>,
) -> Result<Value, Fault> {
    let (topic, snapshot) = (asked.topic.unwrap_or_default(), asked.snapshot.unwrap_or_default());
    let (captions, mut caption) = tokio::sync::watch::channel("♪ calling".to_owned());
    let holding = async {
        session.join(&mut clients).await?;
        let subject = Subject { topic, snapshot, ..Subject::default() };
        let mut call = call::start(&clients, Some(&session), subject, false).await?;
        while let Some(update) = call.next().await {
            if let Update::Turn(turn) = update {
                captions.send_replace(super::headline::fitted(&format!("♪ {}", turn.line())));
            }
        }
        result(&call.log)
    };
    let reporting = async {
        let Some(token) = request.meta.get_progress_token() else { return };
        for step in 1u32.. {
            let line = caption.borrow_and_update().clone();
            let progress = ProgressNotificationParam::new(token.clone(), step.into());
            drop(request.peer.notify_progress(progress.with_message(line)).await);
            drop(tokio::time::timeout(PROGRESS_INTERVAL, caption.changed()).await);
        }
    };
    tokio::pin!(holding);
    tokio::select! {
        result = &mut holding => result,
        () = reporting => holding.await,
    }
}

/// A call that broke is a failure only if nothing had been said, as hosts cut a failure short.
fn result(log: &Log) -> Result<Value, Fault> {
    let has_words = log.turns.iter().any(|turn| turn.role == "user");
    if let Some(fault) = log.call.failure().filter(|_| !has_words) {
        return Err(fault);
    }
    let transcript: Vec<String> = log.turns.iter().map(Turn::line).collect();
    let mut result = json!({ "id": log.call.id, "ending": log.call.ending });
    if let Some(problem) = log.call.detail.as_ref().or(log.call.summary_problem.as_ref()) {
        result["note"] = problem.as_str().into();
    }
    (result["summary"], result["notes"]) = (json!(log.summary), json!(log.notes));
    result["transcript"] = transcript.into();
    Ok(result)
}
