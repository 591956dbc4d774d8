//! The handle by which the rest of conversation writes to and reads from the store.

use std::path::PathBuf;
use std::time::Duration;

use vox_proto::conversation::HandleEventRequest;
use vox_runtime::{Actor, Blocking, Context, Fault, Service};

use crate::context_store::ContextStore;
use crate::{Excerpt, Part, Place, Reader};

const MOST_WAITING: usize = 1024;
/// Enough to slow a burst of hooks, and too little for a stuck disk to cost a notice.
const TO_FIND_ROOM: Duration = Duration::from_millis(400);

#[derive(Clone)]
pub struct Store(pub(crate) Actor<ContextStore>);

impl Store {
    pub fn open(context: &Context) -> Self {
        let ((actor, mailbox), home) =
            (Actor::new(Service::Conversation, MOST_WAITING), context.home().clone());
        ContextStore::spawn(context, "context store", mailbox, || ContextStore::open(home));
        Self(actor)
    }

    /// Takes the event's report. One that finds no room in time shows later as a gap.
    pub async fn keep(&self, event: &mut HandleEventRequest) {
        let (Some(report), Some(session)) = (event.context.take(), event.session.clone()) else {
            return;
        };
        let queued = self.0.tell(move |store| store.keep(session, report));
        if !matches!(tokio::time::timeout(TO_FIND_ROOM, queued).await, Ok(Ok(_))) {
            tracing::warn!("the context store is not taking entries");
        }
    }

    /// Part of the context of the session with this id, or this start of one.
    ///
    /// Fails with UNKNOWN_SESSION or NOT_SHARED. With `context.keep` off it is empty.
    pub async fn read(&self, reader: Reader, session: &str, part: Part) -> Result<Excerpt, Fault> {
        let session = session.to_owned();
        self.0.ask(move |store| store.read(&reader, &session, &part)).await?
    }

    /// Where the session with this id, or this start of one, works. Known with `context.keep` off too.
    pub async fn place(&self, session: &str) -> Result<Place, Fault> {
        let session = session.to_owned();
        self.0.ask(move |store| store.find(&session)).await?
    }

    /// The session that was last heard from in the repo that holds `folder`, or with none anywhere.
    pub async fn latest(&self, folder: Option<PathBuf>) -> Option<Place> {
        self.0.ask(move |store| store.latest(folder.as_deref())).await.ok()?
    }

    /// Every session, beginning with the one that was last heard from.
    pub async fn places(&self) -> Vec<Place> {
        self.0.ask(|store| store.places()).await.unwrap_or_default()
    }
}
