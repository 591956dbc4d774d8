//! A copy of what the mixer plays, for the echo canceller: [`Tap`] in the callback, and
//! [`Reference`] at the other end.

use std::sync::Arc;
use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use rtrb::{Consumer, Producer, RingBuffer};

use crate::frames;

const RING: Duration = Duration::from_secs(2);

/// When the first sample sounded, going by the delay that the device last reported.
struct Origin {
    epoch: Instant,
    micros: AtomicI64,
}

pub(super) fn tap(rate: u32) -> (Reference, Tap) {
    let (producer, consumer) = RingBuffer::new(frames::count(RING, rate) as usize);
    let origin = Arc::new(Origin { epoch: Instant::now(), micros: AtomicI64::new(0) });
    let reference = Reference { rate, ring: consumer, origin: origin.clone() };
    (reference, Tap { rate, ring: producer, origin, written: 0 })
}

pub(super) struct Tap {
    rate: u32,
    ring: Producer<f32>,
    origin: Arc<Origin>,
    written: u64,
}

impl Tap {
    /// The next sample will sound after `delay`.
    pub(super) fn begin(&self, delay: Duration) {
        let next = (self.origin.epoch.elapsed() + delay).as_micros() as i64;
        let first = next - frames::duration(self.written, self.rate).as_micros() as i64;
        self.origin.micros.store(first, Relaxed);
    }

    /// With no room it is dropped, so that a slow reader holds up no sound.
    pub(super) fn push(&mut self, sample: f32) {
        self.written += u64::from(self.ring.push(sample).is_ok());
    }
}

/// Mono, silence included, for as long as one device stream lasts.
pub(crate) struct Reference {
    pub(crate) rate: u32,
    ring: Consumer<f32>,
    origin: Arc<Origin>,
}

impl Reference {
    /// All that has been rendered since the last call.
    pub(crate) fn take(&mut self) -> Vec<f32> {
        self.ring.read_chunk(self.ring.slots()).into_iter().flatten().collect()
    }

    /// The position that is sounding at `now`, in seconds. It is negative before the first sample.
    pub(crate) fn sounding_at(&self, now: Instant) -> f64 {
        (now - self.origin.epoch).as_secs_f64() - self.origin.micros.load(Relaxed) as f64 / 1e6
    }
}
