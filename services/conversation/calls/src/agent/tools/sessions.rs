//! The tools that reach the launcher, and conversation's list of sessions.

use vox_proto::conversation::{self, ConversationServiceClient};
use vox_proto::launcher::{
    CheckLaunchRequest, LaunchRequest, LauncherServiceClient, ListSessionsRequest, Receipt,
    SteerRequest,
};
use vox_runtime::{Connection, Fault, Reason, Scope, Service};

use super::Setup;
use super::confirmation::Launch;

async fn launcher(setup: &Setup) -> Result<LauncherServiceClient<Connection>, Fault> {
    Ok(LauncherServiceClient::new(setup.context.connect(Service::Launcher, None).await?))
}

fn request(setup: &Setup, launch: Launch) -> LaunchRequest {
    LaunchRequest {
        agent: launch.agent.into(),
        task: launch.task,
        dir: launch.folder.unwrap_or_default().to_string_lossy().into(),
        environment: setup.variables.clone(),
        ..Default::default()
    }
}

pub(super) async fn check(setup: &Setup, launch: Launch) -> Result<(), Fault> {
    let launch = Some(request(setup, launch));
    Ok(launcher(setup).await?.check_launch(CheckLaunchRequest { launch }).await.map(drop)?)
}

/// Returns the agent's id.
pub(super) async fn launch(setup: &Setup, launch: Launch) -> Result<String, Fault> {
    let mut replies = launcher(setup).await?.launch(request(setup, launch)).await?.into_inner();
    let reply = replies.message().await?.unwrap_or_default();
    match (reply.session, reply.failure) {
        (Some(session), _) => Ok(session.id),
        (None, Some(failure)) => Err(failure.into()),
        (None, None) => Err(Reason::ServiceUnavailable
            .because("The launcher gave no answer. Run `vox sessions list` before trying again.")),
    }
}

pub(super) async fn steer(setup: &Setup, id: String, text: String) -> Result<&'static str, Fault> {
    let reply = launcher(setup).await?.steer(SteerRequest { id, text, after: false }).await?;
    Ok(match reply.get_ref().receipt() {
        Receipt::Delivered => "The agent has received it.",
        Receipt::Queued => "It is queued, until the agent's current step ends.",
        Receipt::Unconfirmed | Receipt::Unspecified => "It was sent, but has not been confirmed.",
    })
}

/// Each service's part, if the caller could have asked that service itself.
pub(super) async fn list(setup: &Setup, about: &str) -> Result<String, Fault> {
    setup.caller.require(Scope::Launch, "Listing agents")?;
    let mut lines = Vec::new();
    let launched = launcher(setup).await?.list_sessions(ListSessionsRequest::default()).await?;
    let launched = launched.into_inner().sessions;
    for it in &launched {
        let state = doing(it.state().as_str_name(), &it.waiting_for);
        lines.push(format!("{}: {}, launched, {state}. Its task: {}", it.id, it.agent, it.task));
    }
    if setup.caller.has(Scope::Admin) {
        let connection = setup.context.connect(Service::Conversation, None).await?;
        let request = conversation::ListSessionsRequest::default();
        let followed = ConversationServiceClient::new(connection).list_sessions(request).await?;
        for status in followed.into_inner().sessions {
            let state = doing(status.state().as_str_name(), &status.waiting_for);
            let it = status.session.unwrap_or_default();
            if it.host_pid != 0 && launched.iter().any(|ours| ours.pid == it.host_pid) {
                continue;
            }
            let note = if it.id == about { " This call is about it." } else { "" };
            let (id, host, project) = (it.id, it.host, it.project);
            lines.push(format!("{id}: {host} in {project}, {state}. It cannot be steered.{note}"));
        }
    }
    Ok(if lines.is_empty() { "There are no sessions.".into() } else { lines.join("\n") })
}

fn doing(state: &str, waiting_for: &str) -> String {
    let state = state.trim_start_matches("STATE_").to_lowercase();
    if waiting_for.is_empty() { state } else { format!("{state} ({waiting_for})") }
}
