//! All that the queue knows of a ticket.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use vox_runtime::Party;

use crate::mixer::Lane;

/// The widest window for dedupe.
pub(crate) const LONGEST_ONCE: Duration = Duration::from_secs(3600);

/// Counts up from one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TicketId(pub(crate) u64);

/// Stands for one party's whole text or chime, so that dedupe keeps no words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fingerprint(u64);

impl Fingerprint {
    pub(crate) fn of(content: impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        content.hash(&mut hasher);
        Self(hasher.finish())
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct TicketOptions {
    pub(crate) lane: Lane,
    pub(crate) party: Party,
    pub(crate) source: String,
    pub(crate) fingerprint: Option<Fingerprint>,
    pub(crate) urgent: bool,
    /// Empty for none.
    pub(crate) slot: String,
    pub(crate) max_wait: Option<Duration>,
    /// Zero exempts it from dedupe.
    pub(crate) once: Duration,
}

/// While a holder of the microphone has it, only that holder's own tickets begin.
pub(crate) struct Floor {
    pub(crate) party: Party,
    pub(crate) source: String,
}

impl Floor {
    pub(super) fn admits(&self, terms: &TicketOptions) -> bool {
        self.party.includes(&terms.party) && self.source == terms.source
    }
}
