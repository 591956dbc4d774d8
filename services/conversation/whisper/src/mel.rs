//! The log-mel spectrogram that Whisper was trained on.

use std::f32::consts::TAU;

use rten_tensor::NdTensor;
use vox_inference::Filterbank;

use crate::SAMPLE_RATE;

pub(crate) const BANDS: usize = 80;
/// The samples from one frame to the next.
pub(crate) const HOP: usize = 160;
const WINDOW: usize = 400;
/// In powers of ten below the loudest value.
const RANGE: f32 = 8.0;

pub(crate) struct Mel {
    filterbank: Filterbank,
    hann: Vec<f32>,
}

impl Mel {
    pub(crate) fn new() -> Self {
        let hann = |at: usize| 0.5 - 0.5 * (TAU * at as f32 / WINDOW as f32).cos();
        Self {
            filterbank: Filterbank::new(SAMPLE_RATE, WINDOW, BANDS),
            hann: (0..WINDOW).map(hann).collect(),
        }
    }

    /// Gives `[1, BANDS, frames]`, with silence after the samples' end.
    pub(crate) fn spectrogram(&self, samples: &[f32], frames: usize) -> NdTensor<f32, 3> {
        let mut levels = self.filterbank.powers(frames, |frame, input| {
            for (at, (slot, weight)) in input.iter_mut().zip(&self.hann).enumerate() {
                // Frames are centred, so the first ones see the start in a mirror.
                let sample = samples.get((frame * HOP + at).abs_diff(WINDOW / 2));
                *slot = sample.filter(|it| it.is_finite()).map_or(0.0, |it| it.clamp(-1.0, 1.0));
                *slot *= weight;
            }
        });
        levels.iter_mut().for_each(|level| *level = level.max(1e-10).log10());
        let floor = levels.iter().copied().fold(f32::MIN, f32::max) - RANGE;
        levels.iter_mut().for_each(|level| *level = (level.max(floor) + 4.0) / 4.0);
        NdTensor::from_data([1, BANDS, frames], levels)
    }
}
