//! Keeps something going for as long as a setting asks for it, and knows why it is not.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use tokio::sync::{Notify, watch};
use tokio::time::{Instant, sleep};
use vox_runtime::{Context, Fault};
use vox_settings::Snapshot;

const BETWEEN_CHECKS: Duration = Duration::from_secs(2);
const FIRST_BACKOFF: Duration = Duration::from_secs(1);
const LONGEST_BACKOFF: Duration = Duration::from_secs(15);

type Work = BoxFuture<'static, Result<Infallible, Fault>>;

#[derive(Clone, Default)]
pub struct Standby {
    failure: watch::Sender<Option<Fault>>,
    recheck: Arc<Notify>,
}

impl Standby {
    /// `work` is begun afresh when it fails, or when what `read` gives has changed.
    pub fn start<T: Clone + PartialEq + Send + Sync + 'static>(
        context: &Context,
        read: fn(&Snapshot) -> Option<T>,
        work: impl Fn(T, Self) -> Work + Send + Sync + 'static,
    ) -> Self {
        let standby = Self::default();
        let (own, source) = (standby.clone(), context.clone());
        context.spawn_until_stopped(async move {
            let mut wanted = read(&source.settings().await);
            loop {
                let changed = async {
                    loop {
                        // With none set, no timer wakes the daemon: `vox config set` tells it.
                        tokio::select! {
                            () = own.recheck.notified() => {}
                            () = sleep(BETWEEN_CHECKS), if wanted.is_some() => {}
                        }
                        let now = read(&source.settings().await);
                        if now != wanted {
                            return now;
                        }
                    }
                };
                let working = async {
                    let wanted = wanted.as_ref()?;
                    Some(own.keep_trying(|| work(wanted.clone(), own.clone())).await)
                };
                wanted = tokio::select! {
                    now = changed => now,
                    Some(never) = working => match never {},
                };
                own.report(None);
            }
        });
        standby
    }

    /// It also has the setting read again.
    pub fn failure(&self) -> Option<Fault> {
        self.recheck.notify_one();
        self.failure.borrow().clone()
    }

    pub fn report(&self, failure: Option<Fault>) {
        self.failure.send_replace(failure);
    }

    async fn keep_trying(&self, work: impl Fn() -> Work) -> Infallible {
        let mut backoff = FIRST_BACKOFF;
        loop {
            let began = Instant::now();
            let Err(fault) = work().await;
            if self.failure.send_replace(Some(fault.clone())).as_ref() != Some(&fault) {
                tracing::info!(reason = fault.reason().name(), "not listening for now: {fault}");
            }
            if began.elapsed() > LONGEST_BACKOFF {
                backoff = FIRST_BACKOFF;
            }
            sleep(backoff).await;
            backoff = (backoff * 2).min(LONGEST_BACKOFF);
        }
    }
}
