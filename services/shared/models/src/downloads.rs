//! Downloads that are shared between callers and outlive them.

use std::collections::HashMap;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::time::Instant;
use vox_proto::synth::ModelProgress;
use vox_runtime::{Context, Fault, Reason};

use crate::{CatalogEntry, Store};

/// Hooks come every few seconds, and should not each try a hub that is down.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(30);
/// Progress is reported in about this many steps.
const STEPS: u64 = 200;

/// When a download that has failed is tried again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Retry {
    Now,
    AfterPause,
}

#[derive(Clone)]
pub enum State {
    /// With the bytes so far.
    Running(u64),
    Finished,
    Failed(Fault, Instant),
}

pub struct Downloads {
    context: Context,
    store: Store,
    latest: Mutex<HashMap<&'static str, watch::Receiver<State>>>,
}

impl Downloads {
    pub fn new(context: &Context, store: Store) -> Self {
        Self { context: context.clone(), store, latest: Mutex::default() }
    }

    pub fn state(&self, entry: &CatalogEntry) -> Option<State> {
        self.latest.lock().get(entry.name).map(|state| state.borrow().clone())
    }

    /// If this starts the download, `on_success` runs before anyone hears of that. It may block.
    pub fn fetch(
        &self,
        entry: &'static CatalogEntry,
        retry: Retry,
        on_success: impl FnOnce() + Send + 'static,
    ) -> Download {
        let mut latest = self.latest.lock();
        let current = latest.get(entry.name).filter(|state| match &*state.borrow() {
            State::Running(_) => true,
            State::Finished => false,
            State::Failed(_, at) => {
                retry == Retry::AfterPause && at.elapsed() < PAUSE_AFTER_FAILURE
            }
        });
        let state = match current.cloned() {
            Some(mut joined) => {
                joined.mark_changed();
                joined
            }
            // It has no news until the files are checked, as they may all be whole.
            None => self.start(entry, on_success),
        };
        latest.insert(entry.name, state.clone());
        Download { entry, state, is_over: false }
    }

    fn start(
        &self,
        entry: &'static CatalogEntry,
        on_success: impl FnOnce() + Send + 'static,
    ) -> watch::Receiver<State> {
        let (news, state) = watch::channel(State::Running(0));
        let (store, stopping) = (self.store.clone(), self.context.stopping().clone());
        self.context.spawn(async move {
            let step = entry.size_bytes() / STEPS;
            let pull = store.pull(entry, |done| {
                let is_news = |told| done == 0 || done >= told + step;
                if matches!(*news.borrow(), State::Running(told) if is_news(told)) {
                    news.send_replace(State::Running(done));
                }
            });
            let pulled = stopping.run_until_cancelled(pull).await;
            match pulled.map_or(Err(shutting_down()), |result| result.map_err(Fault::from)) {
                Ok(()) => {
                    tracing::info!(model = entry.name, "the model is installed");
                    drop(tokio::task::spawn_blocking(on_success).await);
                    news.send_replace(State::Finished);
                }
                Err(fault) => {
                    let reason = fault.reason().name();
                    tracing::info!(model = entry.name, reason, "the download failed");
                    news.send_replace(State::Failed(fault, Instant::now()));
                }
            }
        });
        state
    }
}

fn shutting_down() -> Fault {
    Reason::ShuttingDown.because("Vox was stopped before the download had finished. Try again.")
}

/// One caller's view of a download. Dropping it stops nothing.
pub struct Download {
    entry: &'static CatalogEntry,
    state: watch::Receiver<State>,
    is_over: bool,
}

impl Download {
    /// The latest progress, once there is any news. `None` after the one that is `finished`.
    pub async fn next(&mut self) -> Result<Option<ModelProgress>, Fault> {
        if self.is_over {
            return Ok(None);
        }
        self.state.changed().await.map_err(|_| shutting_down())?;
        let total_bytes = self.entry.size_bytes();
        let (done_bytes, finished) = match &*self.state.borrow_and_update() {
            State::Running(done) => (*done, false),
            State::Finished => (total_bytes, true),
            State::Failed(fault, _) => return Err(fault.clone()),
        };
        self.is_over = finished;
        Ok(Some(ModelProgress { name: self.entry.name.into(), done_bytes, total_bytes, finished }))
    }
}
