//! The log-mel spectrogram that Whisper was trained on.

use std::f32::consts::TAU;
use std::sync::Arc;

use realfft::{RealFftPlanner, RealToComplex};
use rten_tensor::NdTensor;

use crate::SAMPLE_RATE;

pub(crate) const BANDS: usize = 80;
/// The samples from one frame to the next.
pub(crate) const HOP: usize = 160;
const WINDOW: usize = 400;
const BINS: usize = WINDOW / 2 + 1;
/// In powers of ten below the loudest value.
const RANGE: f32 = 8.0;

pub(crate) struct Mel {
    fft: Arc<dyn RealToComplex<f32>>,
    hann: Vec<f32>,
    /// For each band, the bins that count towards it and by how much.
    filters: Vec<Vec<(usize, f32)>>,
}

impl Mel {
    pub(crate) fn new() -> Self {
        let hann = |at: usize| 0.5 - 0.5 * (TAU * at as f32 / WINDOW as f32).cos();
        Self {
            fft: RealFftPlanner::new().plan_fft_forward(WINDOW),
            hann: (0..WINDOW).map(hann).collect(),
            filters: (0..BANDS).map(filter).collect(),
        }
    }

    /// Gives `[1, BANDS, frames]`, with silence after the samples' end.
    pub(crate) fn spectrogram(&self, samples: &[f32], frames: usize) -> NdTensor<f32, 3> {
        let (mut input, mut spectrum) = (self.fft.make_input_vec(), self.fft.make_output_vec());
        let mut levels = vec![0.0; BANDS * frames];
        for frame in 0..frames {
            for (at, (slot, weight)) in input.iter_mut().zip(&self.hann).enumerate() {
                // Frames are centred, so the first ones see the start in a mirror.
                let sample = samples.get((frame * HOP + at).abs_diff(WINDOW / 2));
                *slot = sample.filter(|it| it.is_finite()).map_or(0.0, |it| it.clamp(-1.0, 1.0));
                *slot *= weight;
            }
            self.fft.process(&mut input, &mut spectrum).expect("the plan's own buffers");
            for (band, filter) in self.filters.iter().enumerate() {
                let power = filter.iter().map(|(bin, weight)| spectrum[*bin].norm_sqr() * weight);
                levels[band * frames + frame] = power.sum::<f32>().max(1e-10).log10();
            }
        }
        let floor = levels.iter().copied().fold(f32::MIN, f32::max) - RANGE;
        levels.iter_mut().for_each(|level| *level = (level.max(floor) + 4.0) / 4.0);
        NdTensor::from_data([1, BANDS, frames], levels)
    }
}

/// A triangle of unit area on Slaney's scale, which is linear up to 1 kHz and logarithmic above.
fn filter(band: usize) -> Vec<(usize, f32)> {
    let (nyquist, log_step) = (SAMPLE_RATE as f32 / 2.0, 6.4_f32.ln() / 27.0);
    let top = 15.0 + (nyquist / 1000.0).ln() / log_step;
    let [low, middle, high] = [band, band + 1, band + 2].map(|edge| {
        let mel = top * edge as f32 / (BANDS + 1) as f32;
        if mel < 15.0 { mel * 1000.0 / 15.0 } else { 1000.0 * ((mel - 15.0) * log_step).exp() }
    });
    let weights = (0..BINS).map(|bin| {
        let hertz = nyquist * bin as f32 / (BINS - 1) as f32;
        let height = ((hertz - low) / (middle - low)).min((high - hertz) / (high - middle));
        (bin, height * 2.0 / (high - low))
    });
    weights.filter(|(_, weight)| *weight > 0.0).collect()
}
