//! The power of a sound in each mel band.

use std::sync::Arc;

use realfft::{RealFftPlanner, RealToComplex};

pub struct Filterbank {
    fft: Arc<dyn RealToComplex<f32>>,
    /// For each band, the bins that count towards it and by how much.
    filters: Vec<Vec<(usize, f32)>>,
}

impl Filterbank {
    pub fn new(sample_rate: u32, fft_length: usize, bands: usize) -> Self {
        let (nyquist, bins) = (sample_rate as f32 / 2.0, fft_length / 2 + 1);
        Self {
            fft: RealFftPlanner::new().plan_fft_forward(fft_length),
            filters: (0..bands).map(|band| filter(band, bands, nyquist, bins)).collect(),
        }
    }

    /// Gives `[bands, frames]`. `fill` writes one frame's windowed samples over zeros.
    pub fn powers(&self, frames: usize, fill: impl Fn(usize, &mut [f32])) -> Vec<f32> {
        let (mut input, mut spectrum) = (self.fft.make_input_vec(), self.fft.make_output_vec());
        let mut powers = vec![0.0; self.filters.len() * frames];
        for frame in 0..frames {
            input.fill(0.0);
            fill(frame, &mut input);
            self.fft.process(&mut input, &mut spectrum).expect("the plan's own buffers");
            for (band, filter) in self.filters.iter().enumerate() {
                let power = filter.iter().map(|(bin, weight)| spectrum[*bin].norm_sqr() * weight);
                powers[band * frames + frame] = power.sum();
            }
        }
        powers
    }
}

/// A triangle of unit area on Slaney's scale, which is linear up to 1 kHz and logarithmic above.
fn filter(band: usize, bands: usize, nyquist: f32, bins: usize) -> Vec<(usize, f32)> {
    let log_step = 6.4_f32.ln() / 27.0;
    let top = 15.0 + (nyquist / 1000.0).ln() / log_step;
    let [low, middle, high] = [band, band + 1, band + 2].map(|edge| {
        let mel = top * edge as f32 / (bands + 1) as f32;
        if mel < 15.0 { mel * 1000.0 / 15.0 } else { 1000.0 * ((mel - 15.0) * log_step).exp() }
    });
    let weights = (0..bins).map(|bin| {
        let hertz = nyquist * bin as f32 / (bins - 1) as f32;
        let height = ((hertz - low) / (middle - low)).min((high - hertz) / (high - middle));
        (bin, height * 2.0 / (high - low))
    });
    weights.filter(|(_, weight)| *weight > 0.0).collect()
}
