mod loading;
mod recognizing;
mod searching;
mod spectrogram;
mod tiny_model;

use std::f64::consts::TAU;

use crate::SAMPLE_RATE;

/// From -1 to 1. The tables in these tests depend on it, so it is no library's generator.
fn noise(seed: &str) -> impl Iterator<Item = f32> + use<> {
    let mut state =
        seed.bytes().fold(1_u32, |it, byte| it.wrapping_mul(31).wrapping_add(byte.into()));
    std::iter::repeat_with(move || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state >> 8) as f32 / (1 << 23) as f32 - 1.0
    })
}

/// A rising tone over some hiss.
fn sound(samples: usize) -> Vec<f32> {
    let times = (0..samples).map(|at| at as f64 / f64::from(SAMPLE_RATE));
    let tone = times.map(|time| (TAU * (200.0 + 3000.0 * time) * time).sin() as f32);
    tone.zip(noise("sound")).map(|(tone, hiss)| 0.4 * tone + 0.02 * hiss).collect()
}
