//! Which agent session a wait is for.

use vox_platform::process;
use vox_proto::conversation::{ListSessionsRequest, Session};
use vox_runtime::{Fault, Reason};
use vox_settings::keys;

use crate::agent_session::AgentSession;
use crate::clients::Clients;

/// The session whose id starts with `typed` or, in hands-free, the one that this runs inside.
pub(crate) async fn session_to_wait_for(
    clients: &Clients,
    typed: Option<&str>,
) -> Result<Option<String>, Fault> {
    if typed.is_none() && !clients.settings.get(&keys::HANDS_FREE) {
        return Ok(None);
    }
    let listed = clients.conversation().await?.list_sessions(ListSessionsRequest {}).await?;
    let live: Vec<Session> =
        listed.into_inner().sessions.into_iter().filter_map(|it| it.session).collect();
    let Some(typed) = typed else { return Ok(around_this_process(&live)) };
    let ids = || live.iter().map(|it| &it.id);
    let fitting: Vec<&String> = ids().filter(|id| id.starts_with(typed.trim())).collect();
    match (ids().find(|id| *id == typed), &fitting[..]) {
        (Some(id), _) | (None, &[id]) => Ok(Some(id.clone())),
        (None, fitting) => Err(Reason::UnknownSession.because(format!(
            "{} live session has an id that starts with {typed:?}. `vox status` lists them.",
            if fitting.is_empty() { "No" } else { "More than one" }
        ))),
    }
}

/// The nearest host wins, as one that another started has that one's variables.
fn around_this_process(live: &[Session]) -> Option<String> {
    let named =
        AgentSession::of_this_shell().and_then(|agent| live.iter().find(|it| it.id == agent.id));
    let mut ancestors = process::ancestors_of(std::process::id()).into_iter();
    let hosted_by = |pid| named.into_iter().chain(live.iter().rev()).find(|it| it.host_pid == pid);
    ancestors.find_map(hosted_by).or(named).map(|session| session.id.clone())
}
