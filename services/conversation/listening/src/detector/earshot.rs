//! A detector that needs no download. It takes most music for voice, so it only stands in for Silero.

use super::{FRAME, Frame, ONSET};

/// A new detector takes hiss and clicks for voice until it has heard about 300 ms.
const WARM_UP: usize = 20 * FRAME;
/// earshot's own advice for its score.
const VOICE_SCORE: f32 = 0.5;
/// How often a second opinion hears an onset before it judges.
const REHEARSALS: usize = 5;

#[derive(Default)]
pub(super) struct Earshot {
    earshot: Box<earshot::Detector>,
    is_warm: bool,
    /// Samples that have not been judged yet.
    pending: Vec<i16>,
    /// The first frames of the voice that is going on.
    onset: Vec<[i16; FRAME]>,
}

impl Earshot {
    pub(super) fn push(&mut self, samples: &[i16]) -> Vec<Frame> {
        self.pending.extend_from_slice(samples);
        if !self.is_warm {
            // The opening is heard twice, so that a word in it is not lost to the warm-up.
            let Some(opening) = self.pending.get(..WARM_UP) else { return Vec::new() };
            hears_voice(&mut self.earshot, opening.as_chunks().0);
            self.is_warm = true;
        }
        let pending = std::mem::take(&mut self.pending);
        let (whole, rest) = pending.as_chunks();
        self.pending = rest.into();
        whole
            .iter()
            .map(|it| Frame { samples: *it, is_voice: self.judge(*it), is_confirmed: false })
            .collect()
    }

    /// The frames that were held back, filled out with silence.
    pub(super) fn finish(mut self) -> Vec<Frame> {
        let least = if self.is_warm { 0 } else { WARM_UP };
        let length = self.pending.len().next_multiple_of(FRAME).max(least);
        self.push(&vec![0; length - self.pending.len()])
    }

    fn judge(&mut self, frame: [i16; FRAME]) -> bool {
        if hears_voice(&mut self.earshot, &[frame]) {
            if self.onset.len() == ONSET {
                return true;
            }
            self.onset.push(frame);
            if self.onset.len() < ONSET || self.confirms_onset() {
                return true;
            }
        }
        self.onset.clear();
        false
    }

    /// Hiss that follows dead silence, as from a noise gate, passes for voice for as long as it
    /// lasts. A detector that never heard the silence is not fooled, and then takes over.
    fn confirms_onset(&mut self) -> bool {
        let mut second = Box::<earshot::Detector>::default();
        hears_voice(&mut second, &self.onset.repeat(REHEARSALS));
        let is_voice = hears_voice(&mut second, &self.onset);
        if !is_voice {
            self.earshot = second;
        }
        is_voice
    }
}

/// It hears every one of the frames.
fn hears_voice(earshot: &mut earshot::Detector, frames: &[[i16; FRAME]]) -> bool {
    frames.iter().filter(|frame| earshot.predict_i16(*frame) >= VOICE_SCORE).count() > 0
}
