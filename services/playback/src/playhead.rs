//! Carries a ticket's audio into the mixer, at the device's rate.

use std::time::{Duration, Instant};

use vox_audio::Resampler;
use vox_runtime::{Fault, Reason};

use crate::mixer::{Feed, Frame};
use crate::ticket_audio::{Format, TicketAudio};

/// The most that is resampled at a time, so that neither the first sound nor a hush waits for it.
const BATCH: Duration = Duration::from_millis(400);

pub(crate) struct Playhead {
    pub(crate) feed: Feed,
    started: Instant,
    from: Duration,
    position: Duration,
    resampler: Option<(Format, Resampler)>,
    /// Resampled, and waiting for room in the feed.
    pending: Vec<Frame>,
}

impl Playhead {
    pub(crate) fn new(feed: Feed, from: Duration, now: Instant) -> Self {
        Self { feed, started: now, from, position: from, resampler: None, pending: Vec::new() }
    }

    /// Moves some audio along. `ended` says that the audio will grow no more.
    pub(crate) fn fill(&mut self, audio: &TicketAudio, ended: bool) -> Result<(), Fault> {
        let until = self.position + BATCH;
        while self.flush() && self.position < until {
            if let Some((format, pcm)) = audio.read(&mut self.position, BATCH) {
                self.resample(format, pcm)?;
            } else if ended && self.resampler.is_some() {
                self.finish_resampler();
            } else {
                if ended {
                    self.feed.close();
                }
                break;
            }
        }
        Ok(())
    }

    /// How far into the audio the speaker has got.
    pub(crate) fn heard(&self, now: Instant) -> Duration {
        self.from + self.feed.heard().min(self.could_have_played(now))
    }

    pub(crate) fn is_over(&self, now: Instant) -> bool {
        self.feed.is_over() && self.feed.heard() <= self.could_have_played(now)
    }

    /// A null device swallows audio at once. This caps its position until the watchdog notices.
    fn could_have_played(&self, now: Instant) -> Duration {
        (now - self.started).mul_f64(1.1)
    }

    /// Whether all that was pending went in.
    fn flush(&mut self) -> bool {
        let taken = self.feed.push(&self.pending);
        self.pending.drain(..taken);
        self.pending.is_empty()
    }

    fn resample(&mut self, format: Format, pcm: &[u8]) -> Result<(), Fault> {
        let mut resampler = match self.resampler.take_if(|(current, _)| *current == format) {
            Some((_, resampler)) => resampler,
            None => {
                self.finish_resampler();
                Resampler::new(format.rate, self.feed.rate, format.channels).map_err(|error| {
                    Reason::NoSpeaker.because(format!("Vox {error}. Choose another `device`."))
                })?
            }
        };
        self.hold(&resampler.push(&vox_audio::to_floats(pcm)), format);
        self.resampler = Some((format, resampler));
        Ok(())
    }

    fn finish_resampler(&mut self) {
        if let Some((format, resampler)) = self.resampler.take() {
            self.hold(&resampler.finish(), format);
        }
    }

    fn hold(&mut self, samples: &[f32], format: Format) {
        match format.channels {
            1 => self.pending.extend(samples.iter().map(|&sample| [sample, sample])),
            _ => self.pending.extend_from_slice(samples.as_chunks().0),
        }
    }
}
