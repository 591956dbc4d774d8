//! Carries a microphone's samples out of its callback, and tells when any were lost.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use rtrb::{Consumer, Producer, RingBuffer};

/// A clause for the error. With a piece missing, "yes, but" could become "yes".
pub(super) const GAP: &str = "some of its sound was lost, as the machine is too busy";

pub(super) fn ring(samples: usize) -> (Writer, Reader) {
    let ((writer, reader), start) = (RingBuffer::new(samples), Instant::now());
    let latest = Arc::<AtomicU64>::default();
    let writer = Writer { ring: Some(writer), start, latest: latest.clone() };
    (writer, Reader { ring: reader, start, latest })
}

/// The callback's end, which never waits.
pub(super) struct Writer {
    /// Let go of at a gap, which is how the reader learns of it.
    ring: Option<Producer<f32>>,
    start: Instant,
    /// When the last sample was captured, in microseconds from the start.
    latest: Arc<AtomicU64>,
}

impl Writer {
    pub(super) fn write(&mut self, samples: impl ExactSizeIterator<Item = f32>, captured: Instant) {
        self.ring.take_if(|ring| ring.slots() < samples.len());
        if let Some(Ok(room)) = self.ring.as_mut().map(|it| it.write_chunk_uninit(samples.len())) {
            room.fill_from_iter(samples);
            self.latest.store(captured.duration_since(self.start).as_micros() as u64, SeqCst);
        }
    }
}

pub(super) struct Reader {
    ring: Consumer<f32>,
    start: Instant,
    latest: Arc<AtomicU64>,
}

impl Reader {
    /// All that has come, and when the last of it was captured.
    pub(super) fn read(&mut self) -> Result<(Vec<f32>, Instant), &'static str> {
        if self.ring.is_abandoned() {
            return Err(GAP);
        }
        let samples = self.ring.read_chunk(self.ring.slots()).into_iter().flatten().collect();
        Ok((samples, self.start + Duration::from_micros(self.latest.load(SeqCst))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn samples_come_with_the_time_of_their_capture_and_never_after_a_gap() {
        let (mut writer, mut reader) = ring(4);
        let captured = reader.start + Duration::from_millis(30);
        writer.write([0.1; 3].into_iter(), captured);
        assert_eq!(reader.read(), Ok((vec![0.1; 3], captured)));

        for _ in 0..2 {
            writer.write([0.2; 3].into_iter(), captured);
        }
        assert_eq!(reader.read(), Err(GAP));
        writer.write([0.3].into_iter(), captured);
        assert_eq!(reader.read(), Err(GAP));
    }
}
