//! What synth was asked to sound. Callers touch only memory; one task keeps the file in step.

mod entries;
mod journal;
mod line;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{Notify, watch};
use vox_runtime::{Context, Fault, Party, blocking};

use crate::record::{Record, UtteranceId};
use entries::Entries;
use journal::Journal;

/// How long utterances have to record their ends, once the process is stopping.
const SHUTDOWN_GRACE: Duration = Duration::from_millis(1500);
/// A disk that is slower than this does not hold up a caller.
const SAVING_TIMEOUT: Duration = Duration::from_millis(200);

pub(crate) struct History {
    entries: Mutex<Entries>,
    /// Only the task that keeps the file takes this.
    journal: Mutex<Journal>,
    changed: Notify,
    /// The revision of the entries that the file has caught up with; `None` until it has been read.
    saved: watch::Sender<Option<u64>>,
    trouble: Mutex<Option<Fault>>,
}

impl History {
    pub(crate) fn start(context: &Context) -> Arc<Self> {
        let history = Arc::new(Self {
            entries: Mutex::default(),
            journal: Mutex::new(Journal::new(context.home())),
            changed: Notify::new(),
            saved: watch::Sender::new(None),
            trouble: Mutex::default(),
        });
        context.spawn(history.clone().keep_file(context.clone()));
        history
    }

    /// Adds an utterance, or brings it up to date.
    pub(crate) fn note(&self, record: &Record) {
        self.entries.lock().note(record.clone());
        self.changed.notify_one();
    }

    /// Progress comes too often to be worth a line in the file.
    pub(crate) fn note_progress(&self, id: UtteranceId, heard_bytes: usize) {
        self.entries.lock().note_progress(id, heard_bytes);
    }

    /// Waits a moment for all that has been noted to reach the file.
    pub(crate) async fn settle(&self) {
        let (revision, mut saved) = (self.entries.lock().revision, self.saved.subscribe());
        let caught_up = saved.wait_for(|saved| *saved >= Some(revision));
        drop(tokio::time::timeout(SAVING_TIMEOUT, caught_up).await);
    }

    /// The latest `limit` (or all, for zero) in `view` with this source (or any, if it is empty).
    pub(crate) async fn list(&self, view: &Party, source: &str, limit: usize) -> Vec<Record> {
        drop(self.saved.subscribe().wait_for(Option::is_some).await);
        let mut records = self.entries.lock().records();
        records.retain(|record| {
            let (party, label) = record.party_and_label();
            view.includes(&party) && (source.is_empty() || label == source)
        });
        records.split_off(if limit == 0 { 0 } else { records.len().saturating_sub(limit) })
    }

    /// Why the file could not be read or written, the last time that was tried.
    pub(crate) fn trouble(&self) -> Option<Fault> {
        self.trouble.lock().clone()
    }

    async fn keep_file(self: Arc<Self>, context: Context) {
        self.work_on(Self::restore).await;
        self.saved.send_replace(Some(0));
        let stopping = context.stopping();
        while stopping.run_until_cancelled(self.changed.notified()).await.is_some() {
            self.work_on(Self::save).await;
        }
        let all_ended = async {
            while !self.entries.lock().are_all_over() {
                self.changed.notified().await;
                self.work_on(Self::save).await;
            }
        };
        let _ = tokio::time::timeout(SHUTDOWN_GRACE, all_ended).await;
        self.work_on(Self::save).await;
    }

    async fn work_on(self: &Arc<Self>, work: fn(&Self, &mut Journal) -> Result<(), Fault>) {
        let history = self.clone();
        if let Err(fault) = blocking(move || work(&history, &mut history.journal.lock())).await {
            tracing::warn!(reason = fault.reason().name(), "the history is not being kept on disk");
            *self.trouble.lock() = Some(fault);
        }
    }

    fn restore(&self, journal: &mut Journal) -> Result<(), Fault> {
        let earlier = journal.read()?;
        self.entries.lock().restore(earlier);
        self.changed.notify_one();
        Ok(())
    }

    fn save(&self, journal: &mut Journal) -> Result<(), Fault> {
        let (revision, changes) = self.entries.lock().take_changes();
        let written = match changes.as_slice() {
            // What a full disk refused is still owed.
            [] if self.trouble().is_none() || !journal.needs_rewriting() => return Ok(()),
            _ if journal.needs_rewriting() => {
                let all = self.entries.lock().records();
                journal.rewrite(&all)
            }
            changes => journal.append(changes),
        };
        self.saved.send_replace(Some(revision));
        written?;
        *self.trouble.lock() = None;
        Ok(())
    }
}
