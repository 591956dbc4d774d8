//! Reads the signs of the user, for as long as anyone watches.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Notify, watch};
use tokio::time::{Instant, sleep, timeout};
use vox_desktop::{LOOK_EVERY, Senses, Signs};
use vox_proto::playback::{Presence, WatchPresenceResponse as Reading};
use vox_runtime::Context;

use super::presence::{idle_left, reading};
use crate::device;

/// Nothing tells of the user's return, or of a changed setting.
const LOOK_WHILE_GONE: Duration = Duration::from_secs(2);
/// Where the sound system tells of no change. On Linux that is only while there is none.
const LOOK_FOR_RECORDERS: Duration =
    Duration::from_millis(if cfg!(target_os = "linux") { 3000 } else { 750 });
/// A program lets go of the microphone for a moment as it changes device.
const GAP_IN_A_MEETING: Duration = Duration::from_millis(1500);
/// A desktop that is slow to answer must not hide a meeting.
const FIRST_SIGNS_TIMEOUT: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub(super) struct Sensor {
    /// `None` until the first, and while nobody watches.
    readings: watch::Sender<Option<Reading>>,
    wanted: Arc<Notify>,
}

pub(super) struct Readings(watch::Receiver<Option<Reading>>);

impl Readings {
    /// The present one, and then each change. Cancel-safe.
    pub(super) async fn next(&mut self) -> Option<Reading> {
        loop {
            self.0.changed().await.ok()?;
            if let Some(reading) = self.0.borrow_and_update().clone() {
                return Some(reading);
            }
        }
    }
}

impl Sensor {
    pub(super) fn start(context: &Context) -> Self {
        let sensor = Self { readings: watch::Sender::default(), wanted: Arc::default() };
        let (own, its_context) = (sensor.clone(), context.clone());
        context.spawn_until_stopped(async move {
            loop {
                own.wanted.notified().await;
                while !own.readings.is_closed() {
                    tokio::select! {
                        biased;
                        () = own.readings.closed() => {}
                        () = own.sense(&its_context) => {}
                    }
                    own.readings.send_replace(None);
                }
            }
        });
        sensor
    }

    pub(super) fn watch(&self) -> Readings {
        let mut readings = self.readings.subscribe();
        readings.mark_changed();
        self.wanted.notify_one();
        Readings(readings)
    }

    async fn sense(&self, context: &Context) {
        let ((signs_news, mut signs), (recorders_news, mut recorders)) =
            (watch::channel(Signs::default()), watch::channel(Vec::new()));
        let judging = async {
            drop(tokio::join!(timeout(FIRST_SIGNS_TIMEOUT, signs.changed()), recorders.changed()));
            loop {
                let settings = context.settings().await;
                let now = Some(reading(
                    &signs.borrow_and_update(),
                    &recorders.borrow_and_update(),
                    &settings,
                ));
                self.readings.send_if_modified(|told| std::mem::replace(told, now) != *told);
                tokio::select! {
                    _ = signs.changed() => {}
                    _ = recorders.changed() => {}
                }
            }
        };
        tokio::select! {
            () = judging => {}
            () = self.follow_signs(context, signs_news) => {}
            () = follow_recorders(recorders_news) => {}
        }
    }

    async fn follow_signs(&self, context: &Context, news: watch::Sender<Signs>) {
        let mut senses = Senses::open().await;
        loop {
            let (signs, began) = (senses.read().await, Instant::now());
            news.send_replace(signs);
            let until_idle = idle_left(&signs, &*context.settings().await);
            let longest =
                if until_idle.is_zero() { LOOK_WHILE_GONE } else { until_idle.min(LOOK_EVERY) };
            let is_at_desk = || {
                self.readings.borrow().as_ref().is_some_and(|it| it.presence() == Presence::AtDesk)
            };
            let due = async {
                sleep(longest.min(LOOK_WHILE_GONE)).await;
                while is_at_desk() && began.elapsed() < longest {
                    sleep(longest.saturating_sub(began.elapsed()).min(LOOK_WHILE_GONE)).await;
                }
            };
            tokio::select! {
                () = due => {}
                () = senses.changed() => {}
            }
        }
    }
}

async fn follow_recorders(news: watch::Sender<Vec<String>>) {
    let mut changes = device::watch_recorders();
    loop {
        let is_told = changes.changed().await.is_ok();
        let mut now = device::recorders().await;
        if news.borrow().iter().any(|name| !now.contains(name)) {
            // One that has come meanwhile counts at once.
            news.send_modify(|told| told.extend(now.iter().cloned()));
            drop(
                timeout(GAP_IN_A_MEETING, async {
                    while changes.changed().await.is_ok() {
                        let more = device::recorders().await;
                        news.send_modify(|told| told.extend(more));
                    }
                    std::future::pending::<()>().await
                })
                .await,
            );
            now = device::recorders().await;
        }
        news.send_replace(now);
        if !is_told {
            sleep(LOOK_FOR_RECORDERS).await;
            changes = device::watch_recorders();
        }
    }
}
