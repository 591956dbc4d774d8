//! What Vox took the user to say.

use serde::Serialize;
use vox_proto::conversation::{ListSpokenRequest, ListeningServiceClient, SpokenEntry};
use vox_proto::time::from_timestamp;
use vox_runtime::{Fault, Service, Source};

use super::{filled, word};
use crate::clients::Clients;

#[derive(Serialize)]
pub(crate) struct Spoken {
    pub(crate) time: Option<jiff::Timestamp>,
    pub(crate) kind: String,
    pub(crate) text: String,
    pub(crate) is_clear: bool,
    pub(crate) is_other_voice: bool,
    pub(crate) project: Option<String>,
    session: Option<String>,
}

impl From<SpokenEntry> for Spoken {
    fn from(entry: SpokenEntry) -> Self {
        let source = Source::from_label(&entry.source);
        Self {
            time: entry.time.and_then(from_timestamp),
            kind: word(entry.kind()),
            text: entry.text,
            is_clear: entry.is_clear,
            is_other_voice: entry.is_other_voice,
            project: filled(source.project),
            session: filled(source.session),
        }
    }
}

/// Oldest first. It starts nothing.
pub(crate) async fn list(clients: &Clients) -> Result<Vec<Spoken>, Fault> {
    let connection = clients.running(Service::Conversation).await?;
    let listed = ListeningServiceClient::new(connection).list_spoken(ListSpokenRequest {}).await?;
    Ok(listed.into_inner().entries.into_iter().map(Into::into).collect())
}
