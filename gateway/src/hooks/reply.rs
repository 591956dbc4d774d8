//! `vox hook --reply SESSION`, which a host's module or shim runs in the background after each turn.
//!
//! It prints `{"prompt":TEXT}` if the user replies hands-free, and otherwise nothing.

use std::io::{self, Write};
use std::time::Duration;

use futures::{StreamExt, stream};
use serde_json::json;
use tokio::time::{Instant, sleep};
use vox_platform::process;
use vox_proto::conversation::{
    ListenHints, ListenMode, ListenRequest, ListenStart, ListeningServiceClient,
    listen_request::Step, listen_response::News,
};
use vox_runtime::{Fault, Reason, Service};
use vox_settings::{Repo, keys};

use super::launch;
use crate::clients::Clients;
use crate::workspace::Workspace;

pub(super) const FLAG: &str = "--reply";

/// How long a daemon may be away. It starts none, as the user may have stopped it.
const DAEMON_TIMEOUT: Duration = Duration::from_secs(60);
const RETRY_DELAY: Duration = Duration::from_millis(250);
const HOST_POLL: Duration = Duration::from_secs(2);

pub(super) fn run(session: &str) -> Result<(), Fault> {
    let clients = Clients::new(Workspace::here()?.for_session(session));
    let is_followed = || clients.is_enabled() || launch::id().is_some();
    if session.is_empty() || !clients.settings.get(&keys::HANDS_FREE) || !is_followed() {
        return Ok(());
    }
    let reply = crate::runtime()?.block_on(async {
        tokio::select! {
            reply = wait(&clients, session) => reply,
            () = host_gone() => None,
        }
    });
    if let Some(text) = reply {
        let _ = writeln!(io::stdout(), "{}", json!({ "prompt": text }));
    }
    Ok(())
}

async fn wait(clients: &Clients, session: &str) -> Option<String> {
    let mut last_seen = Instant::now();
    loop {
        let mut was_there = false;
        match wait_once(clients, session, &mut was_there).await.map_err(|fault| fault.reason()) {
            Ok(reply) => return reply,
            Err(Reason::ServiceUnavailable | Reason::ShuttingDown) => {}
            Err(_) => return None,
        }
        if was_there {
            last_seen = Instant::now();
        }
        (last_seen.elapsed() < DAEMON_TIMEOUT).then_some(())?;
        sleep(RETRY_DELAY).await;
    }
}

async fn wait_once(
    clients: &Clients,
    session: &str,
    was_there: &mut bool,
) -> Result<Option<String>, Fault> {
    let project = clients.repo().map(Repo::project).unwrap_or_default();
    let start = ListenStart {
        mode: ListenMode::Wait.into(),
        session: session.into(),
        hints: Some(ListenHints { project, ..ListenHints::default() }),
        ..ListenStart::default()
    };
    let steps =
        stream::iter([ListenRequest { step: Some(Step::Start(start)) }]).chain(stream::pending());
    let mut listening = ListeningServiceClient::new(clients.connection(Service::Conversation)?);
    let mut news = listening.listen(steps).await?.into_inner();
    *was_there = true;
    while let Some(response) = news.message().await? {
        if let Some(News::Result(result)) = response.news {
            return Ok(Some(result.text));
        }
    }
    Err(Reason::ShuttingDown.because("conversation has stopped."))
}

/// A host that is killed ends no session, and would leave this waiting for ever.
async fn host_gone() {
    let host = process::parent();
    while process::parent() == host {
        sleep(HOST_POLL).await;
    }
}
