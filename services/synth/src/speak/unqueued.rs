//! The calls that have no place in playback's queue yet, and so are out of its reach.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::oneshot;
use vox_runtime::{Fault, Party, Reason};

/// Oldest first.
#[derive(Clone, Default)]
pub(crate) struct Unqueued(Arc<Mutex<Vec<Call>>>);

struct Call {
    info: Arc<CallInfo>,
    end: oneshot::Sender<Fault>,
}

pub(super) struct CallInfo {
    pub(super) party: Party,
    pub(super) source: String,
    pub(super) slot: String,
}

/// While this lasts, a hush or a newer call can end its call.
pub(super) struct Entry {
    all: Unqueued,
    info: Arc<CallInfo>,
}

impl Unqueued {
    /// The future is ready once the call is to be dropped, with the reason.
    pub(super) fn join(&self, info: CallInfo) -> (Entry, impl Future<Output = Fault> + use<>) {
        let (info, (end, ended)) = (Arc::new(info), oneshot::channel());
        self.0.lock().push(Call { info: info.clone(), end });
        (Entry { all: self.clone(), info }, async move {
            match ended.await {
                Ok(why) => why,
                Err(_) => std::future::pending().await,
            }
        })
    }

    /// Returns how many were dropped. An empty `source` means any.
    pub(crate) fn hush(&self, view: &Party, source: &str) -> u32 {
        let is_meant = |call: &mut Call| {
            view.includes(&call.info.party) && (source.is_empty() || call.info.source == source)
        };
        let hushed = Reason::Hushed.because("It was hushed before it began.");
        let mut calls = self.0.lock();
        calls.extract_if(.., is_meant).map(|call| drop(call.end.send(hushed.clone()))).count()
            as u32
    }
}

impl Entry {
    /// Playback has the call. An older one for its slot would come later, and take its place.
    pub(super) fn leave_for_queue(self) {
        let CallInfo { party, slot, .. } = &*self.info;
        let mut calls = self.all.0.lock();
        let place = calls.iter().position(|call| self.is(call)).unwrap_or_default();
        let is_replaced = |call: &mut Call| {
            !slot.is_empty() && call.info.slot == *slot && call.info.party == *party
        };
        for call in calls.extract_if(..place, is_replaced) {
            drop(call.end.send(Reason::Superseded.because("Something newer took its place.")));
        }
    }

    fn is(&self, call: &Call) -> bool {
        Arc::ptr_eq(&self.info, &call.info)
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        self.all.0.lock().retain(|call| !self.is(call));
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[test]
    fn a_call_is_dropped_by_its_own_hush_or_by_a_newer_call_for_its_slot() {
        let all = Unqueued::default();
        let calls = [("a", "x"), ("a", ""), ("b", "y"), ("a", "x"), ("a", "x"), ("b", "")];
        let join = |(source, slot): (&str, &str)| {
            all.join(CallInfo { party: Party::default(), source: source.into(), slot: slot.into() })
        };
        let (mut entries, ends): (Vec<_>, Vec<_>) = calls.into_iter().map(join).unzip();
        entries.remove(5).leave_for_queue();
        entries.remove(3).leave_for_queue();
        assert_eq!(all.hush(&Party::default(), "b"), 1);

        let reasons: Vec<_> =
            ends.into_iter().map(|end| end.now_or_never().map(|why| why.reason())).collect();
        assert_eq!(
            reasons,
            [Some(Reason::Superseded), None, Some(Reason::Hushed), None, None, None]
        );
    }
}
