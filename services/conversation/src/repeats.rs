//! Tells an event that a hook has sent again from a new one.

use std::collections::VecDeque;

use parking_lot::Mutex;

/// More than can wait in a hook's spool.
const MOST_REMEMBERED: usize = 1024;

#[derive(Default)]
pub(crate) struct Repeats(Mutex<VecDeque<u64>>);

impl Repeats {
    /// Whether this nonce has come before. Zero is none.
    pub(crate) fn is_repeat(&self, nonce: u64) -> bool {
        let mut seen = self.0.lock();
        let is_repeat = seen.contains(&nonce);
        if !is_repeat && nonce != 0 {
            seen.truncate(MOST_REMEMBERED - 1);
            seen.push_front(nonce);
        }
        is_repeat
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_nonce_that_has_come_before_is_a_repeat() {
        let repeats = Repeats::default();
        let found = [7, 0, 8, 0, 7].map(|nonce| repeats.is_repeat(nonce));
        assert_eq!(found, [false, false, false, false, true]);
    }
}
