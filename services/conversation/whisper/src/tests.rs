mod judging;
mod loading;
mod recognizing;

use std::path::{Path, PathBuf};

use crate::{Options, SAMPLE_RATE, Transcript, Whisper};

const ENGLISH: &str = "whisper-base.en";
const MULTILINGUAL: &str = "whisper-tiny";

fn folder(model: &str) -> PathBuf {
    let models = std::env::var_os("VOX_TEST_MODELS");
    Path::new(&models.expect("VOX_TEST_MODELS is set, as by tests/run.sh")).join(model)
}

fn clip(name: &str) -> Vec<f32> {
    let path = format!("{}/../../../tests/fixtures/speech/{name}.wav", env!("CARGO_MANIFEST_DIR"));
    samples_in(path.as_ref())
}

/// Crudely resampled, if the file has another rate.
fn samples_in(wav: &Path) -> Vec<f32> {
    let reader = hound::WavReader::open(wav).unwrap();
    let rate = reader.spec().sample_rate as usize;
    let samples: Vec<i16> = reader.into_samples().map(Result::unwrap).collect();
    let picked = (0..).map_while(|at| samples.get(at * rate / SAMPLE_RATE as usize));
    picked.map(|sample| f32::from(*sample) / 32_768.0).collect()
}

fn hear(whisper: &Whisper, samples: &[f32], hint: &str) -> Transcript {
    whisper.transcribe(samples, Options { language: "en", hint }, &|| false).unwrap()
}
