//! The task that owns the engine, and the way in to it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::Notify;
use vox_runtime::{Actor, Context, Mailbox, Service};

use super::Engine;
use crate::device;
use crate::microphone::Microphone;
use crate::outcome::shutting_down;
use crate::speaker::Speaker;

const MOST_WAITING: usize = 16;
/// How long sounds have to fade out at shutdown, in case the device has stalled.
const FADE_TIMEOUT: Duration = Duration::from_millis(600);

pub(crate) type Handle = Actor<Engine>;

pub(crate) fn spawn(context: &Context, system: device::System) -> Handle {
    let (handle, mailbox) = Actor::new(Service::Playback, MOST_WAITING);
    let device_news = Arc::new(Notify::new());
    let (inputs, notify) = (system.clone(), device_news.clone());
    let microphone = Microphone::new(move |wanted| inputs.listen(wanted, notify.clone()));
    let notify = device_news.clone();
    let speaker = Speaker::new(move |wanted| system.open(wanted.clone(), notify.clone()));
    let running = run(Engine::new(speaker, microphone), mailbox, device_news, context.clone());
    context.spawn_essential("playback engine", running);
    handle
}

async fn run(
    mut engine: Engine,
    mut mailbox: Mailbox<Engine>,
    device_news: Arc<Notify>,
    context: Context,
) {
    loop {
        let next = engine.step(Instant::now());
        tokio::select! {
            () = context.stopping().cancelled() => break,
            Some(job) = mailbox.recv() => job(&mut engine),
            () = device_news.notified() => {}
            () = sleep_until(next) => {}
        }
    }
    drop(mailbox);
    engine.microphone.holders.end_all(&shutting_down());
    engine.queue.fail_all(shutting_down());
    let limit = Instant::now() + FADE_TIMEOUT;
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
