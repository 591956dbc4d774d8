//! Adds the lanes into what the device plays.
//!
//! [`Mixer`] runs in the audio callback, so it never locks, allocates, frees or does I/O.
//! [`MixerControl`] is its other end. Voices go in through one ring and come back through another,
//! to be freed outside the callback.

mod ramp;
mod tap;
#[cfg(test)]
mod tests;
mod voice;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::time::Duration;

use rtrb::{Consumer, Producer, RingBuffer};

use self::ramp::Ramp;
pub(crate) use self::tap::Reference;
use self::tap::Tap;
pub(crate) use self::voice::Feed;
use self::voice::Voice;
use crate::frames;

/// Left and right.
pub(crate) type Frame = [f32; 2];

/// An utterance, a program, and room for programs that are fading out.
const MOST_VOICES: usize = 8;
/// One in use, and one to take its place.
const MOST_TAPS: usize = 2;
/// 12 dB down.
const DUCKED: f32 = 0.25;
const DUCK_TIME: Duration = Duration::from_millis(60);
/// Slow, so that a program does not surge between two utterances.
const UNDUCK_TIME: Duration = Duration::from_millis(800);
const VOLUME_TIME: Duration = Duration::from_millis(40);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Lane {
    #[default]
    Speech,
    Chime,
    /// Ducks under the other two.
    Program,
}

#[derive(Default)]
struct Shared {
    /// In percent.
    volume: AtomicU32,
    /// Frames that have left the speaker.
    played: AtomicU64,
    /// Whether programs duck even with no speech.
    ducked: AtomicBool,
}

/// A mixer for one device stream, at `volume` percent.
pub(crate) fn mixer(rate: u32, volume: u32) -> (MixerControl, Mixer) {
    let shared = Arc::new(Shared { volume: volume.into(), ..Shared::default() });
    let (send, arriving) = RingBuffer::new(MOST_VOICES);
    let (spent, collect) = RingBuffer::new(MOST_VOICES);
    let (send_tap, arriving_taps) = RingBuffer::new(MOST_TAPS);
    let (spent_taps, collect_taps) = RingBuffer::new(MOST_TAPS + 1);
    let mixer = Mixer {
        rate,
        shared: shared.clone(),
        arriving,
        spent,
        voices: Vec::with_capacity(MOST_VOICES),
        volume: Ramp::at(gain(volume)),
        duck: Ramp::at(1.0),
        written: 0,
        arriving_taps,
        spent_taps,
        tap: None,
    };
    (MixerControl { rate, shared, send, collect, lent: 0, send_tap, collect_taps }, mixer)
}

/// Loudness follows the square more nearly than the amplitude: 50% is 12 dB down.
fn gain(percent: u32) -> f32 {
    (percent.min(100) as f32 / 100.0).powi(2)
}

pub(crate) struct MixerControl {
    rate: u32,
    shared: Arc<Shared>,
    send: Producer<Voice>,
    collect: Consumer<Voice>,
    /// Voices that have not come back. Keeping count means that the mixer always has room.
    lent: usize,
    send_tap: Producer<Tap>,
    collect_taps: Consumer<Tap>,
}

impl MixerControl {
    /// Adds a voice, if there is room for one.
    pub(crate) fn play(&mut self, lane: Lane) -> Option<Feed> {
        if self.voices() == MOST_VOICES {
            return None;
        }
        let (feed, voice) = voice::voice(lane, self.rate);
        self.send.push(voice).ok()?;
        self.lent += 1;
        Some(feed)
    }

    /// How many voices have yet to leave the speaker. It frees those that have.
    pub(crate) fn voices(&mut self) -> usize {
        while self.collect.pop().is_ok() {
            self.lent -= 1;
        }
        self.lent
    }

    pub(crate) fn set_volume(&self, percent: u32) {
        self.shared.volume.store(percent, Relaxed);
    }

    pub(crate) fn set_ducked(&self, ducked: bool) {
        self.shared.ducked.store(ducked, Relaxed);
    }

    /// A copy of all that is played from now on. Any earlier copy ends.
    pub(crate) fn tap(&mut self) -> Option<Reference> {
        while self.collect_taps.pop().is_ok() {}
        let (reference, tap) = tap::tap(self.rate);
        self.send_tap.push(tap).ok()?;
        Some(reference)
    }

    /// The device clock: how much has left the speaker, silence included.
    pub(crate) fn played(&self) -> Duration {
        frames::duration(self.shared.played.load(Relaxed), self.rate)
    }
}

pub(crate) struct Mixer {
    rate: u32,
    shared: Arc<Shared>,
    arriving: Consumer<Voice>,
    spent: Producer<Voice>,
    voices: Vec<Voice>,
    volume: Ramp,
    duck: Ramp,
    written: u64,
    arriving_taps: Consumer<Tap>,
    spent_taps: Producer<Tap>,
    tap: Option<Tap>,
}

impl Mixer {
    /// Fills an interleaved device buffer whose first frame will sound after `delay`.
    pub(crate) fn render<T: Copy>(
        &mut self,
        output: &mut [T],
        channels: usize,
        delay: Duration,
        convert: impl Fn(f32) -> T,
    ) {
        let start = self.written;
        self.written += (output.len() / channels) as u64;
        self.begin(start.saturating_sub(frames::count(delay, self.rate)));
        output.fill(convert(0.0));
        if start == 0 && self.shared.ducked.load(Relaxed) {
            self.duck.jump();
        }
        self.begin_tap(delay);
        if self.voices.is_empty() {
            if let Some(tap) = &mut self.tap {
                (start..self.written).for_each(|_| tap.push(0.0));
            }
            self.volume.jump();
            return self.duck.jump();
        }
        for (at, frame) in (start..).zip(output.chunks_exact_mut(channels)) {
            let [left, right] = self.next(at);
            if let Some(tap) = &mut self.tap {
                tap.push((left + right) / 2.0);
            }
            match frame {
                [mono] => *mono = convert((left + right) / 2.0),
                [first, second, ..] => (*first, *second) = (convert(left), convert(right)),
                [] => {}
            }
        }
    }

    fn begin(&mut self, played: u64) {
        let played = self.shared.played.fetch_max(played, Relaxed).max(played);
        while let Ok(voice) = self.arriving.pop() {
            self.voices.push(voice);
        }
        for voice in self.voices.extract_if(.., |voice| voice.begin(played).is_break()) {
            // It cannot be full: `MixerControl` sends no more voices than it holds.
            self.spent.push(voice).ok();
        }
        let ducked = self.shared.ducked.load(Relaxed)
            || self.voices.iter().any(|voice| voice.lane != Lane::Program);
        let (level, time) = if ducked { (DUCKED, DUCK_TIME) } else { (1.0, UNDUCK_TIME) };
        self.duck.aim(level, frames::count(time, self.rate));
        let volume = gain(self.shared.volume.load(Relaxed));
        self.volume.aim(volume, frames::count(VOLUME_TIME, self.rate));
    }

    fn begin_tap(&mut self, delay: Duration) {
        if let Some(old) = self.arriving_taps.pop().ok().and_then(|new| self.tap.replace(new)) {
            // It cannot be full: `MixerControl` empties it before it sends another.
            self.spent_taps.push(old).ok();
        }
        if let Some(tap) = &self.tap {
            tap.begin(delay);
        }
    }

    fn next(&mut self, at: u64) -> Frame {
        let (volume, duck) = (self.volume.step(), self.duck.step());
        let [mut left, mut right] = [0.0_f32; 2];
        for voice in &mut self.voices {
            let gain = if voice.lane == Lane::Program { volume * duck } else { volume };
            let frame = voice.next(at);
            left += frame[0] * gain;
            right += frame[1] * gain;
        }
        [left.clamp(-1.0, 1.0), right.clamp(-1.0, 1.0)]
    }
}
