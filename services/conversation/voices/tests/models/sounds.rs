//! Sounds to test with.

use std::f32::consts::TAU;
use std::process::Command;

use vox_voices::{RATE, Speech};

use crate::SILERO;

pub(crate) const MAN: &str = "en-us";
/// Most of eSpeak's variants sound like one speaker to CAM++. This one does not.
pub(crate) const WOMAN: &str = "en-us+grandma";

/// With a pause before and after.
pub(crate) fn spoken(voice: &str, text: &str) -> Vec<i16> {
    let folder = tempfile::tempdir().expect("a folder");
    let file = folder.path().join("speech.wav");
    let mut espeak = Command::new("espeak-ng");
    espeak.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    espeak.env("HOME", folder.path()).args(["-v", voice, "-w"]).arg(&file).arg(text);
    assert!(espeak.status().expect("espeak-ng runs").success());

    let wav = hound::WavReader::open(file).expect("a WAV file");
    let rate = wav.spec().sample_rate as usize;
    let samples: Vec<i16> = wav.into_samples().map(|it| it.expect("a sample")).collect();
    let resampled = (0..(samples.len() - 1) * RATE / rate).map(|at| {
        let (whole, part) = (at * rate / RATE, (at * rate % RATE) as f32 / RATE as f32);
        (f32::from(samples[whole]) * (1.0 - part) + f32::from(samples[whole + 1]) * part) as i16
    });
    padded(resampled)
}

/// One of `tests/fixtures/speech`.
pub(crate) fn recording(name: &str) -> Vec<i16> {
    let file = format!("{}/../../../tests/fixtures/speech/{name}", env!("CARGO_MANIFEST_DIR"));
    let samples = hound::WavReader::open(file).expect("a WAV file").into_samples();
    samples.map(|it| it.expect("a sample")).collect()
}

/// Notes that fade out together. Each has this many harmonics, as in a sawtooth.
pub(crate) fn chord(notes: &[f32], harmonics: u8, seconds: f32) -> Vec<i16> {
    padded((0..(seconds * RATE as f32) as usize).map(|at| {
        let time = at as f32 / RATE as f32;
        let partial = |hertz: f32, nth: f32| (TAU * hertz * nth * time).sin() / nth;
        let note = |hertz: &f32| (1..=harmonics).map(|n| partial(*hertz, n.into())).sum::<f32>();
        let loudness = (time / 0.02).min(2.0 - 2.0 * time / seconds).min(1.0);
        (7_000.0 * loudness * notes.iter().map(note).sum::<f32>() / notes.len() as f32) as i16
    }))
}

pub(crate) fn speech(recording: &[i16]) -> Speech {
    Speech::find(&SILERO, recording).expect("Silero runs")
}

fn padded(samples: impl Iterator<Item = i16>) -> Vec<i16> {
    let pause = || std::iter::repeat_n(0, RATE / 3);
    pause().chain(samples).chain(pause()).collect()
}
