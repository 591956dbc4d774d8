//! Takes what the speaker plays out of what the microphone hears.

mod alignment;
mod residue;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::time::Instant;

use sonora::config::EchoCanceller;
use sonora::{AudioProcessing, Config, StreamConfig};
use vox_audio::Resampler;

use self::alignment::Alignment;
use self::residue::{Keep, Levels, Residue, level};
use crate::mixer::Reference;

/// The rate of all that comes from the microphone.
pub(crate) const RATE: u32 = 16_000;
/// The 10 ms that the canceller takes at a time.
const FRAME: usize = RATE as usize / 100;
/// What is heard waits this long, so that even the promptest echo comes after its sound.
const HELD_BACK: usize = 3 * FRAME;
/// In frames: as long as an echo may take.
const REMEMBERED: usize = 40;

struct Played {
    reference: Reference,
    resampler: Resampler,
    alignment: Alignment,
}

/// The same stretch of sound, twice.
#[derive(Default)]
pub(crate) struct Cleaned {
    pub(crate) whole: Vec<f32>,
    /// With hiss in place of what seems to be left of an echo, which may cost a word's soft start.
    pub(crate) quieted: Vec<f32>,
}

pub(crate) struct Canceller {
    processing: AudioProcessing,
    played: Option<Played>,
    /// The latest frames that were played.
    recent: VecDeque<[f32; FRAME]>,
    /// Heard, and not yet cleaned.
    pending: Vec<f32>,
    residue: Residue,
    random: fastrand::Rng,
}

impl Canceller {
    pub(crate) fn new() -> Self {
        Self {
            processing: processing(),
            played: None,
            recent: VecDeque::new(),
            pending: Vec::new(),
            residue: Residue::default(),
            random: fastrand::Rng::with_seed(0),
        }
    }

    /// The speaker has a new stream, and so the echo a new delay.
    pub(crate) fn follow(&mut self, reference: Reference) {
        self.processing = afresh(&self.recent);
        self.residue.note_new_speaker();
        self.played = Resampler::new(reference.rate, RATE, 1).ok().map(|resampler| Played {
            reference,
            resampler,
            alignment: Alignment::default(),
        });
    }

    /// Takes samples whose last was heard at `now`, and adds the clean ones that are ready to `into`.
    pub(crate) fn clean(&mut self, heard: &[f32], now: Instant, into: &mut Cleaned) {
        self.pending.extend(heard.iter().map(|&it| if it.is_finite() { it } else { 0.0 }));
        if let Some(Played { reference, resampler, alignment }) = &mut self.played {
            alignment.push(&resampler.push(&reference.take()));
        }
        let ready = self.pending.len().saturating_sub(HELD_BACK) / FRAME * FRAME;
        for (done, heard) in self.pending[..ready].as_chunks::<FRAME>().0.iter().enumerate() {
            let age = (self.pending.len() - done * FRAME) as f64 / f64::from(RATE);
            let (mut played, mut coming, mut is_in_step) = ([0.0; FRAME], 0.0, true);
            if let Some(Played { reference, alignment, .. }) = &mut self.played {
                coming = alignment.loudest_to_come();
                played = alignment.next(reference.sounding_at(now) - age);
                is_in_step = alignment.is_in_step();
                if alignment.take_slip() {
                    self.processing = afresh(&self.recent);
                    self.residue.note_new_canceller();
                }
            }
            self.recent.push_back(played);
            self.recent.drain(..self.recent.len().saturating_sub(REMEMBERED));
            let clean = cancel(&mut self.processing, &played, heard);
            let levels = Levels { played: coming, heard: level(heard), clean: level(&clean) };
            into.whole.extend(clean);
            into.quieted.extend(match self.residue.judge(levels, is_in_step) {
                Keep::Nothing => self.residue.hiss(&mut self.random),
                Keep::Clean => clean,
                Keep::Heard => *heard,
            });
        }
        self.pending.drain(..ready);
    }
}

fn processing() -> AudioProcessing {
    let config = Config { echo_canceller: Some(EchoCanceller::default()), ..Config::default() };
    let mono = StreamConfig::new(RATE, 1);
    AudioProcessing::builder().config(config).capture_config(mono).render_config(mono).build()
}

/// For a new delay, since a canceller that knows nothing lets less through than one that is wrong.
/// It is told only what may still be echoing.
fn afresh(recent: &VecDeque<[f32; FRAME]>) -> AudioProcessing {
    let mut processing = processing();
    for played in recent.iter().skip_while(|frame| **frame == [0.0; FRAME]) {
        cancel(&mut processing, played, &[0.0; FRAME]);
    }
    processing
}

fn cancel(processing: &mut AudioProcessing, played: &[f32], heard: &[f32]) -> [f32; FRAME] {
    let mut clean = [0.0; FRAME];
    // Both have the format that it was built for, so it has nothing to refuse.
    processing.process_render_f32(&[played], &mut [&mut [0.0; FRAME]]).ok();
    processing.process_capture_f32(&[heard], &mut [&mut clean]).ok();
    clean
}
