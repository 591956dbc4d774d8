//! The way in to the player task, and the loop that runs it.

use tokio::sync::{mpsc, oneshot, watch};
use tokio::task::spawn_blocking;
use tracing::Span;
use vox_proto::programs::v1::PlayerStatus;
use vox_runtime::{Context, Fault, Service};

use super::PlayerTask;
use crate::making::Studio;

const INBOX: usize = 64;

type Job = Box<dyn FnOnce(&mut PlayerTask) + Send>;

#[derive(Clone)]
pub(crate) struct Handle {
    jobs: mpsc::Sender<Job>,
    status: watch::Receiver<PlayerStatus>,
}

impl Handle {
    /// Starts the player task, and returns the studio that it works with.
    pub(crate) fn spawn(context: Context) -> Studio {
        let (jobs, inbox) = mpsc::channel(INBOX);
        let (published, status) = watch::channel(PlayerStatus::default());
        let studio = Studio::new(context, Self { jobs, status });
        studio.context.spawn_essential("player", run(studio.clone(), published, inbox));
        studio
    }

    /// Has `job` done in its turn, and all that follows from it.
    pub(crate) async fn ask<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut PlayerTask) -> T + Send + 'static,
    ) -> Result<T, Fault> {
        let (reply, answer) = oneshot::channel();
        let span = Span::current();
        let job: Job = Box::new(move |player_task| {
            let result = span.in_scope(|| job(player_task));
            player_task.follow();
            reply.send(result).ok();
        });
        self.jobs.send(job).await.map_err(|_| Service::Programs.stopping())?;
        answer.await.map_err(|_| Service::Programs.stopping())
    }

    /// For news that the next will replace, so that it may be lost.
    pub(super) fn mention(&self, job: impl FnOnce(&mut PlayerTask) + Send + 'static) {
        if self.jobs.capacity() > INBOX / 2 {
            self.jobs.try_send(Box::new(job)).ok();
        }
    }

    pub(crate) async fn status(&self) -> Result<PlayerStatus, Fault> {
        self.ask(|player_task| player_task.status()).await
    }

    /// The status as of its last change.
    pub(crate) fn watch(&self) -> watch::Receiver<PlayerStatus> {
        self.status.clone()
    }
}

async fn run(
    studio: Studio,
    published: watch::Sender<PlayerStatus>,
    mut inbox: mpsc::Receiver<Job>,
) {
    let stopping = studio.context.stopping().clone();
    let mut working = spawn_blocking(move || {
        let mut player_task = Box::new(PlayerTask::open(studio, published));
        player_task.follow();
        player_task
    });
    while let Ok(mut player_task) = working.await {
        let Some(job) = stopping.run_until_cancelled(inbox.recv()).await.flatten() else {
            spawn_blocking(move || player_task.save()).await.ok();
            return;
        };
        working = spawn_blocking(move || {
            job(&mut player_task);
            player_task
        });
    }
}
