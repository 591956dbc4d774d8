//! The way in to the player task.

use std::sync::Arc;

use tokio::sync::watch;
use vox_proto::programs::PlayerStatus;
use vox_runtime::{Actor, Blocking, Context, Fault, Job, Service};

use super::PlayerTask;
use crate::making::{AlbumMaker, Owner};
use crate::player::Making;
use crate::store::Album;

const MOST_WAITING: usize = 64;

#[derive(Clone)]
pub(crate) struct Handle {
    pub(super) actor: Actor<PlayerTask>,
    status: watch::Receiver<PlayerStatus>,
}

impl Handle {
    /// Starts the player task, and returns what it makes albums with too.
    pub(crate) fn spawn(context: Context) -> (Self, AlbumMaker) {
        let (actor, mailbox) = Actor::new(Service::Programs, MOST_WAITING);
        let (published, status) = watch::channel(PlayerStatus::default());
        let handle = Self { actor, status };
        let maker = AlbumMaker::new(context.clone(), Arc::new(handle.clone()));
        let (own_handle, own_maker) = (handle.clone(), maker.clone());
        PlayerTask::spawn(&context, "player", mailbox, move || {
            let mut task = PlayerTask::open(own_handle, own_maker, published);
            task.follow();
            task
        });
        (handle, maker)
    }

    /// Has `job` done in its turn, and all that follows from it.
    pub(crate) async fn ask<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut PlayerTask) -> T + Send + 'static,
    ) -> Result<T, Fault> {
        self.actor.ask(|task| (job(task), task.follow()).0).await
    }

    pub(crate) async fn status(&self) -> Result<PlayerStatus, Fault> {
        self.ask(|task| task.status()).await
    }

    /// The status as of its last change.
    pub(crate) fn watch(&self) -> watch::Receiver<PlayerStatus> {
        self.status.clone()
    }
}

#[tonic::async_trait]
impl Owner for Handle {
    async fn report(&self, album: &Album, news: Option<Making>, failure: Option<Fault>) {
        let album = album.clone();
        self.ask(move |task| task.made(album, news, failure)).await.ok();
    }

    /// It counts before the order is sent, as one that is cancelled may still be billed.
    async fn claim_track(&self) -> Result<(), Fault> {
        self.ask(|task| task.allowance().map(|_| task.notes.ordered.1 += 1)).await?
    }

    async fn refund_track(&self) -> Result<(), Fault> {
        self.ask(|task| task.notes.ordered.1 = task.notes.ordered.1.saturating_sub(1)).await
    }
}

impl Blocking for PlayerTask {
    fn take_turn(&mut self, jobs: Vec<Job<Self>>) {
        jobs.into_iter().for_each(|job| job(self));
    }

    fn close(&mut self) {
        self.save();
    }
}
