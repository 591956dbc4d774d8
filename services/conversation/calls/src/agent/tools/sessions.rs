//! The tools that reach agent sessions: every one in the inbox or, for a caller that may not see
//! that, the launched ones.

use vox_commands::{Agent, Roster, aloud};
use vox_proto::conversation::{self as inbox, SpokenWords, answer_request::Answer};
use vox_proto::launcher::{
    self, InterruptRequest, LauncherServiceClient, ListSessionsRequest, SteerRequest,
};
use vox_runtime::{Connection, Fault, Reason, Scope, Service};

use super::confirmation::{Proposal, Steer};
use super::{Kind, Pending, Setup};

async fn launcher(setup: &Setup) -> Result<LauncherServiceClient<Connection>, Fault> {
    Ok(LauncherServiceClient::new(setup.context.connect(Service::Launcher, None).await?))
}

/// As much as the caller could have asked for itself.
async fn roster(setup: &Setup) -> Result<Roster, Fault> {
    if !setup.caller.has(Scope::Inbox) {
        return Ok(Roster::default());
    }
    let mut roster = Roster::read(&setup.context).await?;
    roster.agents.retain(|agent| agent.on_box.is_none() || setup.caller.has(Scope::Admin));
    Ok(roster)
}

pub(super) async fn in_the_inbox(setup: &Setup, address: &str) -> Option<Agent> {
    roster(setup).await.ok()?.addressed(address).ok().cloned()
}

/// The address and the name of the one that a steer is for: by default, the call's latest launch.
pub(super) async fn addressee(
    setup: &Setup,
    id: Option<String>,
    latest: Option<Pending>,
) -> Result<(String, String), Fault> {
    let id = match (id, latest) {
        (Some(id), _) => id,
        (None, Some(launch)) if let Kind::Launched { id, .. } = launch.clone().await.kind => id,
        (None, _) => {
            return Err(Reason::BadRequest
                .because("This call has launched no agent. Give a name from list_sessions."));
        }
    };
    if let Some(agent) = in_the_inbox(setup, &id).await {
        return Ok((agent.address(), agent.name()));
    }
    let found = launcher(setup)
        .await?
        .list_sessions(ListSessionsRequest { id })
        .await?
        .into_inner()
        .sessions
        .pop();
    Ok(found.map(|it| (it.id, it.agent)).unwrap_or_default())
}

/// Returns its receipt, in words.
pub(super) async fn steer(
    setup: &Setup,
    Steer { to, name, text, after_turn }: Steer,
) -> Result<String, Fault> {
    let receipt = match in_the_inbox(setup, &to).await {
        Some(agent) => agent
            .answer(agent.who(), Answer::Steer(inbox::Steer { text, after_turn }))
            .await?
            .receipt(),
        None => match launcher(setup)
            .await?
            .steer(SteerRequest { id: to, text, after: after_turn })
            .await?
            .get_ref()
            .receipt()
        {
            launcher::Receipt::Delivered => inbox::Receipt::Delivered,
            launcher::Receipt::Queued => inbox::Receipt::Queued,
            _ => inbox::Receipt::Unconfirmed,
        },
    };
    Ok(vox_commands::receipt(receipt, &name))
}

pub(super) async fn interrupt(setup: &Setup, id: String) -> Result<&'static str, Fault> {
    let has_stopped = match in_the_inbox(setup, &id).await {
        Some(agent) => {
            agent.answer(agent.who(), Answer::Interrupt(Default::default())).await?.receipt()
                == inbox::Receipt::Delivered
        }
        None => {
            let after = launcher(setup)
                .await?
                .interrupt(InterruptRequest { id })
                .await?
                .into_inner()
                .session;
            after.is_some_and(|it| it.state() != launcher::State::Working)
        }
    };
    Ok(if has_stopped {
        "It has stopped."
    } else {
        "It was told to stop, but has not said that it has."
    })
}

pub(super) enum Put {
    Asks(Proposal),
    Says(String),
}

/// `address` is a request's, or a session's for the one that it has waited on longest.
pub(super) async fn put(
    setup: &Setup,
    address: &str,
    said: Vec<SpokenWords>,
) -> Result<Put, Fault> {
    let gone = || Reason::Stale.because("That request no longer waits.");
    let agent = in_the_inbox(setup, address).await.ok_or_else(gone)?;
    let named = agent.requests.iter().find(|it| address.split('@').next() == Some(&it.id));
    let id =
        named.or(agent.requests.first().filter(|_| said.is_empty())).ok_or_else(gone)?.id.clone();
    let turn = agent.answer_aloud(id.clone(), said.clone()).await?;
    Ok(match turn.words {
        words if !turn.listens => Put::Says(words),
        _ if !aloud::is_said_whole(&turn.facts) => {
            Put::Says("Not all of that can be said, so it needs the screen.".into())
        }
        words => Put::Asks(Proposal::Request {
            address: at_its_box(&agent, &id),
            words,
            said,
            is_dictated: turn.is_dictated,
        }),
    })
}

fn at_its_box(agent: &Agent, label: &str) -> String {
    agent.on_box.iter().fold(label.into(), |label, on_box| format!("{label}@{on_box}"))
}

/// A box keeps its context to itself, so this is what its inbox knows.
pub(super) async fn latest_on_a_box(agent: &Agent) -> Result<String, Fault> {
    let mut told = agent.describe().await?;
    for request in &agent.requests {
        told += &format!("\nAgent: {}", agent.whole_text(request).await?);
    }
    Ok(told)
}

pub(super) async fn list(setup: &Setup, about: &str) -> Result<String, Fault> {
    setup.caller.require(Scope::Launch, "Listing agents")?;
    let launched = launcher(setup)
        .await?
        .list_sessions(ListSessionsRequest::default())
        .await?
        .into_inner()
        .sessions;
    let roster = roster(setup).await?;
    let mut lines = Vec::from_iter(launched.iter().map(|it| {
        format!(
            "{}: {}, launched, {}. Its task: {}",
            it.id,
            it.agent,
            doing(it.state().as_str_name()),
            it.task
        )
    }));
    for agent in &roster.agents {
        let it = agent.status.session.clone().unwrap_or_default();
        let launch = Some(&agent.status.launch)
            .filter(|id| !id.is_empty())
            .map(|id| format!(" It is the launched {id}."));
        let note = if it.id == about { " This call is about it." } else { "" };
        let (name, state) =
            (at_its_box(agent, &agent.status.name), doing(agent.status.state().as_str_name()));
        lines.push(format!(
            "{name}: {} in {}, {state}.{}{note}",
            it.host,
            it.project,
            launch.unwrap_or_default()
        ));
        lines.extend(
            agent
                .requests
                .iter()
                .map(|it| format!("  request {}: {}", at_its_box(agent, &it.id), it.summary)),
        );
    }
    lines.extend(
        roster.out_of_reach.iter().map(|name| format!("The dev box {name} is out of reach.")),
    );
    Ok(if lines.is_empty() { "There are no sessions.".into() } else { lines.join("\n") })
}

fn doing(state: &str) -> String {
    state.trim_start_matches("STATE_").to_lowercase()
}
