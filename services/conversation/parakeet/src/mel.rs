//! The log-mel spectrogram that Parakeet was trained on.

use std::f32::consts::TAU;

use rten_tensor::NdTensor;
use vox_inference::Filterbank;

use crate::SAMPLE_RATE;

pub(crate) const BANDS: usize = 128;
/// The samples from one frame to the next.
const HOP: usize = 160;
const WINDOW: usize = 400;
const FFT_LENGTH: usize = 512;
const PRE_EMPHASIS: f32 = 0.97;
/// These two keep silence from becoming infinite.
const LEAST_POWER: f32 = 1.0 / (1 << 24) as f32;
const LEAST_DEVIATION: f64 = 1e-5;
/// A band's deviation takes two frames.
pub(crate) const MIN_SAMPLES: usize = 2 * HOP;

pub(crate) struct Mel {
    filterbank: Filterbank,
    hann: Vec<f32>,
}

impl Mel {
    pub(crate) fn new() -> Self {
        let hann = |at: usize| 0.5 - 0.5 * (TAU * at as f32 / (WINDOW - 1) as f32).cos();
        Self {
            filterbank: Filterbank::new(SAMPLE_RATE, FFT_LENGTH, BANDS),
            hann: (0..WINDOW).map(hann).collect(),
        }
    }

    /// Gives `[BANDS, frames]`, for [`MIN_SAMPLES`] or more.
    pub(crate) fn spectrogram(&self, samples: &[f32]) -> NdTensor<f32, 2> {
        // Frames are centred, so the first ones start before the sound.
        let padded: Vec<_> = [0.0; WINDOW / 2].into_iter().chain(emphasize(samples)).collect();
        let frames = samples.len() / HOP;
        let mut levels = self.filterbank.powers(frames, |frame, input| {
            let windowed = padded[frame * HOP..].iter().zip(&self.hann).map(|(x, hann)| x * hann);
            input.iter_mut().zip(windowed).for_each(|(slot, sample)| *slot = sample);
        });
        levels.iter_mut().for_each(|level| *level = (*level + LEAST_POWER).ln());
        levels.chunks_mut(frames).for_each(standardize);
        NdTensor::from_data([BANDS, frames], levels)
    }
}

fn emphasize(samples: &[f32]) -> impl Iterator<Item = f32> {
    let usable = samples.iter().map(|it| if it.is_finite() { it.clamp(-1.0, 1.0) } else { 0.0 });
    usable.scan(0.0, |last, sample| Some(sample - PRE_EMPHASIS * std::mem::replace(last, sample)))
}

/// In 64 bits, as a band that hardly changes would otherwise be made of rounding errors.
fn standardize(band: &mut [f32]) {
    let count = band.len() as f64;
    let mean = band.iter().map(|level| f64::from(*level)).sum::<f64>() / count;
    let squares: f64 = band.iter().map(|level| (f64::from(*level) - mean).powi(2)).sum();
    let deviation = (squares / (count - 1.0)).sqrt() + LEAST_DEVIATION;
    band.iter_mut().for_each(|level| *level = ((f64::from(*level) - mean) / deviation) as f32);
}
