//! What is kept of agent sessions, for calls.

use serde::Serialize;
use vox_proto::conversation::{
    ClearContextRequest, ContextEntry, ContextServiceClient, GetContextStatusRequest,
    ReadContextRequest,
};
use vox_proto::time::from_timestamp;
use vox_runtime::{Connection, Fault, Service};

use super::{filled, word};
use crate::agent_session::AgentSession;
use crate::clients::Clients;

#[derive(Serialize)]
pub(crate) struct SessionContext {
    pub(crate) session: String,
    pub(crate) project: String,
    pub(crate) digest: Vec<String>,
    pub(crate) entries: Vec<Entry>,
    pub(crate) missing: u64,
    pub(crate) closed: bool,
}

#[derive(Serialize)]
pub(crate) struct Entry {
    kind: String,
    number: Option<u64>,
    time: Option<jiff::Timestamp>,
    text: Option<String>,
    tool: Option<String>,
    result: Option<String>,
    failed: bool,
    missing: u64,
    #[serde(skip)]
    pub(crate) told: String,
}

impl From<ContextEntry> for Entry {
    fn from(entry: ContextEntry) -> Self {
        Self {
            told: vox_proto::context::told(&entry),
            kind: word(entry.kind()),
            number: filled(entry.number),
            time: entry.time.and_then(from_timestamp),
            text: filled(entry.text),
            tool: filled(entry.tool),
            result: filled(entry.result),
            failed: entry.failed,
            missing: entry.missing,
        }
    }
}

/// In an agent's shell it is that session that reads.
pub(crate) async fn read(
    clients: &Clients,
    session: Option<String>,
    turns: u32,
    query: Option<String>,
) -> Result<SessionContext, Fault> {
    let request = ReadContextRequest {
        session: session.unwrap_or_default(),
        reader: AgentSession::of_this_shell().unwrap_or_default().id,
        folder: clients.root().to_string_lossy().into_owned(),
        turns,
        query: query.unwrap_or_default(),
    };
    let found = client(clients).await?.read_context(request).await?.into_inner();
    Ok(SessionContext {
        session: found.session,
        project: found.project,
        digest: found.digest,
        entries: found.entries.into_iter().map(Into::into).collect(),
        missing: found.missing,
        closed: found.closed,
    })
}

/// Returns how many sessions had anything to forget.
pub(crate) async fn clear(clients: &Clients, session: Option<String>) -> Result<u32, Fault> {
    let request = ClearContextRequest { session: session.unwrap_or_default() };
    Ok(client(clients).await?.clear_context(request).await?.into_inner().sessions)
}

/// What is wrong with the store. That conversation is down is told elsewhere.
pub(super) async fn problem(clients: &Clients) -> Option<String> {
    let mut client =
        ContextServiceClient::new(clients.if_running(Service::Conversation).await.ok()??);
    let status = client.get_context_status(GetContextStatusRequest {}).await.ok()?;
    Some(status.into_inner().failure?.message)
}

async fn client(clients: &Clients) -> Result<ContextServiceClient<Connection>, Fault> {
    clients.reach(Service::Conversation).await.map(ContextServiceClient::new)
}
