//! One sound in the mixer: [`Voice`] in the callback, and [`Feed`] for whoever supplies it.

use std::ops::{ControlFlow, Range};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::time::Duration;

use rtrb::{Consumer, Producer, RingBuffer};

use super::ramp::Ramp;
use super::{Frame, Lane, gain};
use crate::frames;

/// How long a voice goes on if its supplier is kept off the CPU.
const RING: Duration = Duration::from_secs(2);
const FADE: Duration = Duration::from_millis(5);
/// A change of volume takes as long as this many fades.
const VOLUME_FADES: u64 = 8;
/// More underruns than fit within any device's delay.
const RUNS: usize = 16;

#[derive(Default)]
struct Shared {
    closed: AtomicBool,
    stopped: AtomicBool,
    /// In percent.
    volume: AtomicU32,
    heard: AtomicU64,
    over: AtomicBool,
    underruns: AtomicU64,
}

pub(super) fn voice(lane: Lane, rate: u32) -> (Feed, Voice) {
    let (producer, consumer) = RingBuffer::new(frames::count(RING, rate) as usize);
    let shared = Arc::new(Shared { volume: 100.into(), ..Shared::default() });
    let voice = Voice {
        lane,
        ring: consumer,
        shared: shared.clone(),
        fade: frames::count(FADE, rate).max(1) as usize,
        level: 0,
        volume: Ramp::at(1.0),
        left: 0,
        closed: false,
        flowing: false,
        consumed: 0,
        runs: Default::default(),
    };
    (Feed { rate, ring: producer, shared }, voice)
}

/// Dropping it fades the voice out.
pub(crate) struct Feed {
    pub(crate) rate: u32,
    ring: Producer<Frame>,
    shared: Arc<Shared>,
}

impl Feed {
    /// Takes as many frames as there is room for, and returns how many that was.
    pub(crate) fn push(&mut self, frames: &[Frame]) -> usize {
        self.ring.push_partial_slice(frames).0.len()
    }

    /// No more frames follow.
    pub(crate) fn close(&self) {
        self.shared.closed.store(true, Release);
    }

    pub(crate) fn set_volume(&self, percent: u32) {
        self.shared.volume.store(percent, Relaxed);
    }

    pub(crate) fn fade_out(&self) {
        self.shared.stopped.store(true, Relaxed);
    }

    /// How much of what was pushed has left the speaker.
    pub(crate) fn heard(&self) -> Duration {
        frames::duration(self.shared.heard.load(Relaxed), self.rate)
    }

    /// Whether its last frame has left the speaker. [`Self::heard`] is then final.
    pub(crate) fn is_over(&self) -> bool {
        self.shared.over.load(Acquire)
    }

    /// How often it has run dry since the last call.
    pub(crate) fn take_underruns(&self) -> u64 {
        self.shared.underruns.swap(0, Relaxed)
    }
}

impl Drop for Feed {
    fn drop(&mut self) {
        self.fade_out();
    }
}

pub(super) struct Voice {
    pub(super) lane: Lane,
    ring: Consumer<Frame>,
    shared: Arc<Shared>,
    /// The length of a fade in frames, which is also the `level` of full gain.
    fade: usize,
    level: usize,
    volume: Ramp,
    /// Frames that it may still play, as known when this buffer began.
    left: usize,
    closed: bool,
    flowing: bool,
    consumed: u64,
    /// Where in the device's stream its latest frames went, newest first.
    /// The gaps between them are padding, which does not count as heard.
    runs: [Range<u64>; RUNS],
}

impl Voice {
    /// Gets ready for a buffer and publishes its position. Breaks when it is over.
    pub(super) fn begin(&mut self, played: u64) -> ControlFlow<()> {
        // In this order, so that no frame can come after the count of a closed ring.
        self.closed = self.shared.closed.load(Acquire);
        self.left = self.ring.slots();
        if self.shared.stopped.load(Relaxed) {
            self.closed = true;
            self.left = self.left.min(self.level.saturating_sub(1));
        }
        // After the count, so that its first frames are never at another volume.
        let glide = if self.consumed == 0 { 0 } else { VOLUME_FADES * self.fade as u64 };
        self.volume.aim(gain(self.shared.volume.load(Relaxed)), glide);
        let unheard: u64 = self.runs.iter().map(|r| r.end - played.clamp(r.start, r.end)).sum();
        self.shared.heard.store(self.consumed - unheard, Relaxed);
        if self.closed && self.left == 0 && unheard == 0 {
            self.shared.over.store(true, Release);
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    }

    /// The frame that goes at position `at` of the device's stream.
    pub(super) fn next(&mut self, at: u64) -> Frame {
        // The level never exceeds the frames in hand, so an end, a stop and an underrun all fade.
        self.level = (self.level + 1).min(self.fade).min(self.left);
        let Some([left, right]) = (self.left > 0).then(|| self.ring.pop().ok()).flatten() else {
            if std::mem::take(&mut self.flowing) && !self.closed {
                self.shared.underruns.fetch_add(1, Relaxed);
            }
            return [0.0; 2];
        };
        self.left -= 1;
        self.consumed += 1;
        self.flowing = true;
        if self.runs[0].end != at {
            self.runs.rotate_right(1);
            self.runs[0].start = at;
        }
        self.runs[0].end = at + 1;
        let gain = self.level as f32 / self.fade as f32 * self.volume.step();
        [left * gain, right * gain]
    }
}
