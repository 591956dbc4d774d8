use rten_tensor::prelude::*;

use super::sound;
use crate::mel::{BANDS, Mel};

/// Band, frame and level, worked out in NumPy with the mel filters of Transformers.
const LEVELS: [(usize, usize, f32); 8] = [
    (0, 0, 6.0448),
    (5, 1, 4.3691),
    (12, 3, 3.9084),
    (40, 13, 4.8968),
    (64, 27, 2.8563),
    (90, 50, 4.8094),
    (118, 99, 6.8688),
    (127, 99, -0.9125),
];

#[test]
fn the_spectrogram_is_the_one_that_the_model_was_trained_on() {
    let levels = Mel::new().spectrogram(&sound(16_100));
    assert_eq!(levels.shape(), [BANDS, 100]);
    for (band, frame, expected) in LEVELS {
        let level = levels[[band, frame]];
        assert!((level - expected).abs() < 1e-3, "band {band}, frame {frame}: {level}");
    }
}

#[test]
fn odd_samples_are_silence_and_loud_ones_are_clipped() {
    let with = |samples: [f32; 4]| Mel::new().spectrogram(&[&samples[..], &sound(800)].concat());
    assert_eq!(with([f32::NAN, f32::INFINITY, f32::MAX, -7.0]), with([0.0, 0.0, 1.0, -1.0]));
}

#[test]
fn a_band_that_never_changes_is_zero() {
    assert!(Mel::new().spectrogram(&[1e-20; 16_000]).iter().all(|level| *level == 0.0));
}
