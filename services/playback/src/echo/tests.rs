//! The canceller against a real mixer, in a made-up room.

use std::time::Duration;

use super::*;
use crate::mixer::{Lane, mixer};

/// Bursts of noise, which come and go as syllables do.
fn babble(seed: u32, rate: u32, seconds: u32) -> Vec<f32> {
    let mut state = seed;
    let mut noise = || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        state as i32 as f32 / i32::MAX as f32
    };
    let slow: Vec<f32> =
        (0..8_000 * seconds).map(|at| 0.3 * noise() * (at as f32 / 600.0).sin().max(0.0)).collect();
    resampled(&slow, 8_000, rate)
}

fn resampled(samples: &[f32], from: u32, to: u32) -> Vec<f32> {
    let mut resampler = Resampler::new(from, to, 1).unwrap();
    [resampler.push(samples), resampler.finish()].concat()
}

fn decibels(samples: &[f32]) -> f32 {
    10.0 * (samples.iter().map(|it| it * it).sum::<f32>() / samples.len() as f32).log10()
}

/// Plays a second of babble on a new stream. Returns the level of its echo, before and after.
fn play(canceller: &mut Canceller, rate: u32, echo_frames: usize) -> (f32, f32) {
    let (mut control, mut mixer) = mixer(rate, 100);
    canceller.follow(control.tap().unwrap());
    let sound = babble(rate, rate, 1);
    let mut feed = control.play(Lane::Speech).unwrap();
    feed.push(&sound.iter().map(|&it| [it; 2]).collect::<Vec<_>>());
    let mut echo = vec![0.0; echo_frames * FRAME];
    echo.extend(resampled(&sound, rate, RATE).iter().map(|it| it / 2.0));
    // The tap reads the real clock, so the made-up one stands still beside it.
    let mut clean = Cleaned::default();
    for heard in echo.chunks(3 * FRAME) {
        let mut buffer = vec![0.0; rate as usize * 3 / 100];
        mixer.render(&mut buffer, 1, Duration::from_millis(30), |sample| sample);
        canceller.clean(heard, Instant::now(), &mut clean);
    }
    (decibels(&echo), decibels(&clean.whole))
}

#[test]
fn echo_is_cancelled_across_outputs_of_other_rates_and_delays() {
    let mut canceller = Canceller::new();
    for (rate, echo_frames) in [(48_000, 3), (44_100, 20), (16_000, 12)] {
        let (before, after) = play(&mut canceller, rate, echo_frames);
        assert!(after < before - 20.0, "at {rate} Hz, {before} dB became {after} dB");
    }
}

#[test]
fn with_nothing_played_all_is_kept_however_it_is_cut() {
    let (mut canceller, mut voice) = (Canceller::new(), babble(7, RATE, 1));
    let level = decibels(&voice);
    voice[100] = f32::NAN;
    let mut clean = Cleaned::default();
    voice.chunks(77).for_each(|heard| canceller.clean(heard, Instant::now(), &mut clean));
    assert_eq!(clean.whole, clean.quieted);
    let clean = clean.whole;
    assert_eq!(clean.len(), voice.len() - HELD_BACK);
    assert!((decibels(&clean) - level).abs() < 2.0);
}
