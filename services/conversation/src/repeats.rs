//! Tells an event that a hook has sent again from a new one.

use std::collections::VecDeque;
use std::sync::Arc;

use tokio::sync::{Mutex, OwnedMutexGuard};

/// More than can wait in a hook's spool.
const MOST_REMEMBERED: usize = 1024;

type HasArrived = Arc<Mutex<bool>>;

#[derive(Default)]
pub(crate) struct Repeats(parking_lot::Mutex<VecDeque<(u64, HasArrived)>>);

/// An event on its way to the inbox. If it is dropped there, its next copy is new.
pub(crate) struct NewEvent(OwnedMutexGuard<bool>);

impl Repeats {
    /// `None` if this nonce has arrived before. It waits for a copy that is on its way.
    pub(crate) async fn admit(&self, nonce: u64) -> Option<NewEvent> {
        let has_arrived = self.of(nonce).lock_owned().await;
        (!*has_arrived).then(|| NewEvent(has_arrived))
    }

    /// Zero is no nonce.
    fn of(&self, nonce: u64) -> HasArrived {
        let mut seen = self.0.lock();
        if let Some((_, earlier)) = seen.iter().find(|(it, _)| *it == nonce) {
            return earlier.clone();
        }
        let new = HasArrived::default();
        if nonce != 0 {
            seen.truncate(MOST_REMEMBERED - 1);
            seen.push_front((nonce, new.clone()));
        }
        new
    }
}

impl NewEvent {
    pub(crate) fn has_arrived(mut self) {
        *self.0 = true;
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[test]
    fn an_event_is_a_repeat_only_once_it_has_arrived() {
        let repeats = Repeats::default();
        let admit = |nonce| repeats.admit(nonce).now_or_never().unwrap();
        let are_new = [7, 0, 8, 0, 7].map(|it| admit(it).map(NewEvent::has_arrived).is_some());
        assert_eq!(are_new, [true, true, true, true, false]);

        let on_its_way = admit(9);
        let mut again = Box::pin(repeats.admit(9));
        assert!(again.as_mut().now_or_never().is_none());
        drop(on_its_way);
        assert!(again.now_or_never().unwrap().is_some());
    }
}
