//! The calls that have no ticket yet, and so are out of the reach of playback's hush.

use std::sync::Mutex;

use tokio_util::sync::{CancellationToken, DropGuard};
use vox_runtime::{Fault, Party, Reason};

use crate::sync::lock;

#[derive(Default)]
pub(crate) struct Unqueued(Mutex<Vec<Call>>);

struct Call {
    party: Party,
    source: String,
    hushed: CancellationToken,
    left: CancellationToken,
}

impl Unqueued {
    /// Until the guard is dropped, a hush can reach the call. The future is ready once one has.
    pub(super) fn join(
        &self,
        party: &Party,
        source: &str,
    ) -> (DropGuard, impl Future<Output = Fault> + use<>) {
        let (hushed, left) = (CancellationToken::new(), CancellationToken::new());
        let (party, source) = (party.clone(), source.into());
        let mut calls = lock(&self.0);
        calls.retain(|call| !call.left.is_cancelled());
        calls.push(Call { party, source, hushed: hushed.clone(), left: left.clone() });
        (left.drop_guard(), async move {
            hushed.cancelled().await;
            Reason::Hushed.because("It was hushed before it began.")
        })
    }

    /// Returns how many were dropped. An empty `source` means any.
    pub(crate) fn hush(&self, view: &Party, source: &str) -> u32 {
        let is_meant = |call: &mut Call| {
            !call.left.is_cancelled()
                && view.includes(&call.party)
                && (source.is_empty() || call.source == source)
        };
        lock(&self.0).extract_if(.., is_meant).inspect(|call| call.hushed.cancel()).count() as u32
    }
}
