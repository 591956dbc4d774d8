//! The handle by which the rest of conversation writes to and reads from the store.

use std::path::PathBuf;
use std::time::Duration;

use tokio::sync::{mpsc, oneshot};
use vox_proto::conversation::v1::HandleEventRequest;
use vox_runtime::{Context, Fault, Service};

use crate::context_store::ContextStore;
use crate::{Excerpt, Part, Place};

const MOST_WAITING: usize = 1024;
/// Enough to slow a burst of hooks, and too little for a stuck disk to cost a notice.
const TO_FIND_ROOM: Duration = Duration::from_millis(400);
const BETWEEN_SWEEPS: Duration = Duration::from_secs(3600);

type Job = Box<dyn FnOnce(&mut ContextStore) + Send>;

/// Who is going to see what is read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reader {
    User,
    /// This agent session, or a call about it. It sees no other's unless `context.share` is on.
    Session(String),
}

#[derive(Clone)]
pub struct Store(mpsc::Sender<Job>);

impl Store {
    pub fn open(context: &Context) -> Self {
        let (jobs, mut waiting) = mpsc::channel::<Job>(MOST_WAITING);
        let (home, stopping) = (context.home().clone(), context.stopping().clone());
        context.spawn_essential("context store", async move {
            let opening = tokio::task::spawn_blocking(|| ContextStore::open(home));
            let Ok(mut context_store) = opening.await else { return };
            let mut sweeps = tokio::time::interval(BETWEEN_SWEEPS);
            sweeps.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
            loop {
                let mut jobs: Vec<Job> = Vec::new();
                tokio::select! {
                    biased;
                    _ = sweeps.tick() => jobs.push(Box::new(ContextStore::sweep)),
                    1.. = waiting.recv_many(&mut jobs, MOST_WAITING) => {}
                    () = stopping.cancelled() => return,
                }
                let turn = tokio::task::spawn_blocking(move || {
                    jobs.into_iter().for_each(|job| job(&mut context_store));
                    context_store
                });
                let Ok(done) = turn.await else { return };
                context_store = done;
            }
        });
        Self(jobs)
    }

    /// Takes the event's report. One that finds no room in time shows later as a gap.
    pub async fn keep(&self, event: &mut HandleEventRequest) {
        let (Some(report), Some(session)) = (event.context.take(), event.session.clone()) else {
            return;
        };
        let job: Job = Box::new(move |context_store| context_store.keep(session, report));
        if self.0.send_timeout(job, TO_FIND_ROOM).await.is_err() {
            tracing::warn!("the context store is not taking entries");
        }
    }

    /// Part of the context of the session with this id, or this start of one.
    ///
    /// Fails with UNKNOWN_SESSION or NOT_SHARED. With `context.keep` off it is empty.
    pub async fn read(&self, reader: Reader, session: &str, part: Part) -> Result<Excerpt, Fault> {
        let session = session.to_owned();
        self.ask(move |context_store| context_store.read(&reader, &session, &part)).await?
    }

    /// Where the session with this id, or this start of one, works. Known with `context.keep` off too.
    pub async fn place(&self, session: &str) -> Result<Place, Fault> {
        let session = session.to_owned();
        self.ask(move |context_store| context_store.find(&session)).await?
    }

    /// The session that was last heard from in the repo that holds `folder`, or with none anywhere.
    pub async fn latest(&self, folder: Option<PathBuf>) -> Option<Place> {
        self.ask(move |context_store| context_store.latest(folder.as_deref())).await.ok()?
    }

    /// Every session, beginning with the one that was last heard from.
    pub async fn places(&self) -> Vec<Place> {
        self.ask(|context_store| context_store.places()).await.unwrap_or_default()
    }

    pub(crate) async fn ask<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut ContextStore) -> T + Send + 'static,
    ) -> Result<T, Fault> {
        let (done, result) = oneshot::channel();
        // A job that cannot be sent is dropped, and so is its sender.
        let _ =
            self.0.send(Box::new(move |context_store| drop(done.send(job(context_store))))).await;
        result.await.map_err(|_| Service::Conversation.stopping())
    }
}
