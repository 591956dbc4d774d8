//! Kaldi's log-mel filterbank, with the settings that CAM++ was trained on.

use std::f32::consts::TAU;
use std::sync::Arc;

use realfft::{RealFftPlanner, RealToComplex};

use crate::{RATE, scaled};

pub(crate) const BANDS: usize = 80;
const WINDOW: usize = 400;
const HOP: usize = 160;
const FFT: usize = 512;
const PRE_EMPHASIS: f32 = 0.97;
const LOWEST_HZ: f32 = 20.0;
/// As in sherpa-onnx's own check of this model. Its library stops at 7,600 Hz for all models.
const HIGHEST_HZ: f32 = 8_000.0;

pub(crate) struct Filterbank {
    fft: Arc<dyn RealToComplex<f32>>,
    window: [f32; WINDOW],
    /// For each band, its bins and their weights.
    bands: [Vec<(usize, f32)>; BANDS],
}

impl Filterbank {
    pub(crate) fn new() -> Self {
        let povey = |at| (0.5 - 0.5 * (TAU * at as f32 / (WINDOW - 1) as f32).cos()).powf(0.85);
        Self {
            fft: RealFftPlanner::new().plan_fft_forward(FFT),
            window: std::array::from_fn(povey),
            bands: std::array::from_fn(triangle),
        }
    }

    /// A row for each whole window, less each band's mean over time.
    pub(crate) fn features(&self, samples: &[i16]) -> Vec<[f32; BANDS]> {
        let mut rows: Vec<_> =
            samples.windows(WINDOW).step_by(HOP).map(|it| self.row(it)).collect();
        for band in 0..BANDS {
            let mean = rows.iter().map(|row| row[band]).sum::<f32>() / rows.len() as f32;
            rows.iter_mut().for_each(|row| row[band] -= mean);
        }
        rows
    }

    fn row(&self, samples: &[i16]) -> [f32; BANDS] {
        let offset = samples.iter().copied().map(scaled).sum::<f32>() / WINDOW as f32;
        let centred = |at: usize| scaled(samples[at]) - offset;
        let mut wave = [0.0; FFT];
        for (at, weight) in self.window.iter().enumerate() {
            wave[at] = weight * (centred(at) - PRE_EMPHASIS * centred(at.saturating_sub(1)));
        }
        let mut spectrum = self.fft.make_output_vec();
        self.fft.process(&mut wave, &mut spectrum).expect("the lengths are the plan's own");
        self.bands.each_ref().map(|bins| {
            let power: f32 = bins.iter().map(|(bin, it)| it * spectrum[*bin].norm_sqr()).sum();
            power.max(f32::EPSILON).ln()
        })
    }
}

fn triangle(band: usize) -> Vec<(usize, f32)> {
    let step = (mel(HIGHEST_HZ) - mel(LOWEST_HZ)) / (BANDS + 1) as f32;
    let centre = mel(LOWEST_HZ) + step * (band + 1) as f32;
    let weight = |bin| 1.0 - (mel((bin * RATE) as f32 / FFT as f32) - centre).abs() / step;
    (0..FFT / 2).map(|bin| (bin, weight(bin))).filter(|(_, weight)| *weight > 0.0).collect()
}

fn mel(hertz: f32) -> f32 {
    1127.0 * (hertz / 700.0).ln_1p()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_kaldi() {
        // Some of the bands, as kaldi-native-fbank gives them for this sound.
        let bands = [0, 1, 20, 40, 60, 79];
        let expected = [
            [-0.944, -0.553, -0.676, 0.787, 0.227, 0.258],
            [-0.167, -0.807, -0.267, -0.317, 0.046, -0.001],
            [1.111, 1.360, 0.942, -0.469, -0.273, -0.257],
        ];
        let sound: Vec<_> =
            (0..800).map(|t| ((t * t * 7 + t * 131) % 4001 - 2000) as i16).collect();
        let rows = Filterbank::new().features(&sound);
        assert_eq!(rows.len(), expected.len());
        for (row, expected) in rows.iter().zip(expected) {
            for (band, value) in bands.into_iter().zip(expected) {
                assert!((row[band] - value).abs() < 0.002, "band {band}: {}", row[band]);
            }
        }
    }
}
