//! The task that owns the engine, and the way in to it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::{Notify, mpsc, oneshot};
use vox_runtime::{Context, Fault};

use super::Engine;
use crate::device;
use crate::microphone::Microphone;
use crate::outcome::shutting_down;
use crate::speaker::Speaker;

const INBOX: usize = 16;
/// How long sounds have to fade out at shutdown, in case the device has stalled.
const FAREWELL: Duration = Duration::from_millis(600);

type Job = Box<dyn FnOnce(&mut Engine, Instant) + Send>;

#[derive(Clone)]
pub(crate) struct Handle(mpsc::Sender<Job>);

impl Handle {
    pub(crate) fn spawn(context: &Context, system: device::System) -> Self {
        let (jobs, inbox) = mpsc::channel(INBOX);
        let device_news = Arc::new(Notify::new());
        let (inputs, notify) = (system.clone(), device_news.clone());
        let microphone =
            Microphone::new(move |device_request| inputs.listen(device_request, notify.clone()));
        let notify = device_news.clone();
        let speaker =
            Speaker::new(move |device_request| system.open(device_request.clone(), notify.clone()));
        context.spawn_essential(
            "playback engine",
            run(Engine::new(speaker, microphone), inbox, device_news, context.clone()),
        );
        Self(jobs)
    }

    /// Has `job` done in its turn, without waiting for that.
    pub(crate) async fn tell(
        &self,
        job: impl FnOnce(&mut Engine, Instant) + Send + 'static,
    ) -> Result<(), Fault> {
        self.0.send(Box::new(job)).await.map_err(|_| shutting_down())
    }

    pub(crate) async fn ask<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Engine, Instant) -> T + Send + 'static,
    ) -> Result<T, Fault> {
        let (reply, answer) = oneshot::channel();
        self.tell(|engine, now| drop(reply.send(job(engine, now)))).await?;
        answer.await.map_err(|_| shutting_down())
    }
}

async fn run(
    mut engine: Engine,
    mut inbox: mpsc::Receiver<Job>,
    device_news: Arc<Notify>,
    context: Context,
) {
    loop {
        let next = engine.step(Instant::now());
        tokio::select! {
            () = context.stopping().cancelled() => break,
            Some(job) = inbox.recv() => job(&mut engine, Instant::now()),
            () = device_news.notified() => {}
            () = sleep_until(next) => {}
        }
    }
    drop(inbox);
    engine.microphone.holders.end_all(&shutting_down());
    engine.queue.fail_all(shutting_down());
    let limit = Instant::now() + FAREWELL;
    while !engine.tracks.is_empty() && Instant::now() < limit {
        let next = engine.step(Instant::now()).filter(|_| !engine.tracks.is_empty());
        sleep_until(next.or_else(|| Some(Instant::now()))).await;
    }
}

async fn sleep_until(time: Option<Instant>) {
    match time {
        Some(time) => tokio::time::sleep_until(time.into()).await,
        None => std::future::pending().await,
    }
}
