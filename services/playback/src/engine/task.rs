//! The task that owns the engine, and the way in to it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::{Notify, watch};
use tokio::time::sleep_until;
use vox_runtime::{Actor, Context, Mailbox, Service};

use super::{Doing, Engine};
use crate::device::{open_input, open_output};
use crate::microphone::Microphone;
use crate::outcome::shutting_down;
use crate::speaker::Speaker;

const MOST_WAITING: usize = 16;
/// How long sounds have to fade out at shutdown, in case the device has stalled.
const FADE_TIMEOUT: Duration = Duration::from_millis(600);

pub(crate) type Handle = Actor<Engine>;

pub(crate) fn spawn(context: &Context) -> (Handle, watch::Receiver<Doing>) {
    let (handle, mailbox) = Actor::new(Service::Playback, MOST_WAITING);
    let (news, doing) = watch::channel(Doing::default());
    context.spawn_essential("playback engine", run(mailbox, news, context.clone()));
    (handle, doing)
}

async fn run(mut mailbox: Mailbox<Engine>, news: watch::Sender<Doing>, context: Context) {
    let device_news = Arc::new(Notify::new());
    let (input_news, output_news) = (device_news.clone(), device_news.clone());
    let microphone = Microphone::new(move |name| open_input(name, input_news.clone()));
    let speaker = Speaker::new(move |request| open_output(request.clone(), output_news.clone()));
    let mut engine = Engine::new(speaker, microphone);
    loop {
        let next = engine.step(Instant::now());
        news.send_if_modified(|told| std::mem::replace(told, engine.doing()) != *told);
        tokio::select! {
            () = context.stopping().cancelled() => break,
            Some(job) = mailbox.recv() => job(&mut engine),
            () = device_news.notified() => {}
            () = sleep_until(next.unwrap_or_else(Instant::now).into()), if next.is_some() => {}
        }
    }
    drop(mailbox);
    engine.microphone.holders.end_all(&shutting_down());
    engine.queue.fail_all(shutting_down());
    let limit = Instant::now() + FADE_TIMEOUT;
    while !engine.tracks.is_empty() && Instant::now() < limit {
        let next = engine.step(Instant::now()).filter(|_| !engine.tracks.is_empty());
        sleep_until(next.unwrap_or_else(Instant::now).into()).await;
    }
}
