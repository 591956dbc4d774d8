//! Tells an event that a hook has sent again from a new one.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;

/// More than can wait in a hook's spool.
const MOST_REMEMBERED: usize = 1024;

#[derive(Clone, Default)]
pub(crate) struct Repeats(Arc<Mutex<VecDeque<u64>>>);

/// An event on its way to the inbox. If it is dropped there, it may come again.
pub(crate) struct NewEvent {
    repeats: Repeats,
    nonce: u64,
}

impl Repeats {
    /// `None` if this nonce has come before. Zero is no nonce.
    pub(crate) fn admit(&self, nonce: u64) -> Option<NewEvent> {
        let mut seen = self.0.lock();
        if seen.contains(&nonce) {
            return None;
        }
        seen.truncate(MOST_REMEMBERED - 1);
        if nonce != 0 {
            seen.push_front(nonce);
        }
        Some(NewEvent { repeats: self.clone(), nonce })
    }
}

impl NewEvent {
    pub(crate) fn has_arrived(mut self) {
        self.nonce = 0;
    }
}

impl Drop for NewEvent {
    fn drop(&mut self) {
        self.repeats.0.lock().retain(|seen| *seen != self.nonce);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_event_is_a_repeat_only_if_it_has_arrived_or_is_on_its_way() {
        let repeats = Repeats::default();
        let are_new =
            [7, 0, 8, 0, 7].map(|it| repeats.admit(it).map(NewEvent::has_arrived).is_some());
        assert_eq!(are_new, [true, true, true, true, false]);
        let on_its_way = repeats.admit(9);
        assert!(repeats.admit(9).is_none());
        drop(on_its_way);
        assert!(repeats.admit(9).is_some());
    }
}
