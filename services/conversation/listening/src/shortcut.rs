//! What a shortcut key has started: one thing at a time, whose recording the next press ends.

use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

/// A press this soon after a pause has ended the recording was meant to end it too.
const LATE_PRESS: Duration = Duration::from_millis(1500);

#[derive(Clone, Default)]
pub struct Shortcut(Arc<Mutex<Weak<Started>>>);

/// It lasts until it is dropped.
#[derive(Default)]
pub struct Started {
    /// For the first recording's [`crate::Options::finish`].
    pub finish: CancellationToken,
    /// Something newer has taken its place.
    pub replaced: CancellationToken,
    recording_ended: Mutex<Option<Instant>>,
}

impl Started {
    pub fn set_recording(&self, is_recording: bool) {
        *self.recording_ended.lock() = (!is_recording).then(Instant::now);
    }
}

impl Shortcut {
    /// `None` if this press ends a recording.
    pub fn press(&self) -> Option<Arc<Started>> {
        self.press_at(Instant::now())
    }

    /// Starts something whatever is under way.
    pub fn start(&self) -> Arc<Started> {
        replace(&mut self.0.lock())
    }

    fn press_at(&self, now: Instant) -> Option<Arc<Started>> {
        let mut latest = self.0.lock();
        let is_recording = |it: &Arc<Started>| {
            it.recording_ended
                .lock()
                .is_none_or(|end| now < end + LATE_PRESS && !it.finish.is_cancelled())
        };
        match latest.upgrade().filter(is_recording) {
            Some(recording) => {
                recording.finish.cancel();
                None
            }
            None => Some(replace(&mut latest)),
        }
    }
}

fn replace(latest: &mut Weak<Started>) -> Arc<Started> {
    let new = Arc::default();
    if let Some(old) = std::mem::replace(latest, Arc::downgrade(&new)).upgrade() {
        old.replaced.cancel();
    }
    new
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_press_ends_a_recording_and_later_takes_the_place_of_its_answer() {
        let key = Shortcut::default();
        let first = key.press().unwrap();
        assert!(key.press().is_none() && first.finish.is_cancelled());
        first.set_recording(false);
        let second = key.press().unwrap();
        assert!(first.replaced.is_cancelled());

        second.set_recording(false);
        assert!(key.press().is_none() && !second.replaced.is_cancelled(), "the pause came first");
        let third = key.press().unwrap();
        third.set_recording(false);
        drop(key.press_at(Instant::now() + LATE_PRESS).unwrap());
        assert!(key.press().is_some(), "what is over holds nothing up");
    }
}
