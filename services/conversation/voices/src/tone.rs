//! Finds steady tones. Silero takes the start of a low hum for a vowel.

use std::ops::RangeInclusive;

use crate::{FRAME, scaled};

/// The newest samples are compared with earlier ones. Few, so that a tone is known within an onset.
const WINDOW: usize = 256;
/// 20 to 40 ms, which holds a whole number of periods of any pitch from 50 Hz up.
const LAGS: RangeInclusive<usize> = 320..=640;
/// Summing this many neighbours takes off most of the hiss that would hide a tone.
const SMOOTHING: usize = 8;
const KEPT: usize = WINDOW + *LAGS.end() + SMOOTHING - 1;
/// A voice wavers, so it hardly ever repeats itself this closely.
const CORRELATION: f32 = 0.995;

/// The end of a stream.
#[derive(Clone)]
pub(crate) struct Recent([f32; KEPT]);

impl Recent {
    pub(crate) fn new() -> Self {
        Self([0.0; KEPT])
    }

    pub(crate) fn push(&mut self, frame: &[i16; FRAME]) {
        self.0.copy_within(FRAME.., 0);
        self.0[KEPT - FRAME..].copy_from_slice(&frame.map(scaled));
    }

    pub(crate) fn is_steady_tone(&self) -> bool {
        let smooth: Vec<f32> = self.0.windows(SMOOTHING).map(|it| it.iter().sum()).collect();
        let window = |lag: usize| &smooth[smooth.len() - WINDOW - lag..][..WINDOW];
        LAGS.into_iter().any(|lag| correlation(window(0), window(lag)) >= CORRELATION)
    }
}

/// Pearson's, so that a microphone's constant offset does not count as a tone.
fn correlation(one: &[f32], other: &[f32]) -> f32 {
    let [one_mean, other_mean] = [one, other].map(|it| it.iter().sum::<f32>() / it.len() as f32);
    let (mut product, mut one_power, mut other_power) = (0.0, 0.0, 0.0);
    for (a, b) in one.iter().zip(other) {
        let (a, b) = (a - one_mean, b - other_mean);
        product += a * b;
        one_power += a * a;
        other_power += b * b;
    }
    product / (one_power * other_power).sqrt().max(f32::MIN_POSITIVE)
}
