//! The history in memory, within its bounds.

use std::collections::VecDeque;

use vox_proto::playback::Delivery;
use vox_runtime::Reason;

use crate::record::{Record, UtteranceId};

pub(super) const MOST_ENTRIES: usize = 1000;
pub(super) const MOST_TEXT_BYTES: usize = 8 * 1024 * 1024;

#[derive(Default)]
pub(super) struct Entries {
    /// Oldest first.
    entries: VecDeque<Entry>,
    text_bytes: usize,
    /// Counts the changes.
    pub(super) revision: u64,
}

struct Entry {
    record: Record,
    is_saved: bool,
}

impl Entries {
    pub(super) fn note(&mut self, record: Record) {
        self.revision += 1;
        self.text_bytes += record.text.len();
        let (id, entry) = (record.id, Entry { record, is_saved: false });
        match self.find(id) {
            Some(earlier) => self.text_bytes -= std::mem::replace(earlier, entry).record.text.len(),
            None => self.entries.push_back(entry),
        }
        self.trim();
    }

    pub(super) fn note_progress(&mut self, id: UtteranceId, heard_bytes: usize) {
        if let Some(entry) = self.find(id) {
            entry.record.heard_bytes = heard_bytes;
        }
    }

    /// Puts an earlier run's records in front. What that run left unfinished has failed.
    pub(super) fn restore(&mut self, earlier: Vec<Record>) {
        for mut record in earlier.into_iter().rev() {
            let is_saved = record.is_over();
            if !is_saved {
                let why =
                    "synth ended abruptly before this was finished. Say it again if it matters.";
                record.end(Delivery::Failed, Reason::ServiceUnavailable.because(why));
            }
            self.text_bytes += record.text.len();
            self.entries.push_front(Entry { record, is_saved });
        }
        self.trim();
    }

    pub(super) fn records(&self) -> Vec<Record> {
        self.entries.iter().map(|entry| entry.record.clone()).collect()
    }

    /// What has changed since this was last asked, and the revision that it brings one up to.
    pub(super) fn take_changes(&mut self) -> (u64, Vec<Record>) {
        let unsaved = self.entries.iter_mut().filter(|entry| !entry.is_saved);
        let changes = unsaved.map(|entry| {
            entry.is_saved = true;
            entry.record.clone()
        });
        (self.revision, changes.collect())
    }

    pub(super) fn are_all_over(&self) -> bool {
        self.entries.iter().all(|entry| entry.record.is_over())
    }

    fn find(&mut self, id: UtteranceId) -> Option<&mut Entry> {
        self.entries.iter_mut().rev().find(|entry| entry.record.id == id)
    }

    /// What is still under way stays, to keep its place. The queue's limit bounds those.
    fn trim(&mut self) {
        while self.entries.len() > MOST_ENTRIES || self.text_bytes > MOST_TEXT_BYTES {
            let oldest = self.entries.iter().position(|entry| entry.record.is_over());
            let Some(entry) = oldest.and_then(|at| self.entries.remove(at)) else { return };
            self.text_bytes -= entry.record.text.len();
        }
    }
}
