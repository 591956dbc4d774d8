//! Tests on real voices. `VOX_TEST_MODELS` names a folder that holds ljspeech and john.

mod decoding;
mod languages;
mod loading;
mod speaking;
mod toy_model;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde_json::Value;
use tempfile::TempDir;

use crate::{Chunk, Error, Style, Voice};

const LJSPEECH: &str = "en_US-ljspeech-medium";
const JOHN: &str = "en_US-john-medium";

const REPEATABLE: Style = Style { pace: 1.0, liveliness: 0.0, speaker: None };

fn model_file(stem: &str, extension: &str) -> PathBuf {
    let folder = std::env::var_os("VOX_TEST_MODELS")
        .expect("set VOX_TEST_MODELS to a folder with the ljspeech and john voices");
    Path::new(&folder).join(format!("{stem}.{extension}"))
}

fn load(stem: &str, scratch_dir: &Path) -> Voice {
    let (model, config) = (model_file(stem, "onnx"), model_file(stem, "onnx.json"));
    Voice::load(&model, &config, scratch_dir).unwrap()
}

/// Loaded once. A static is never dropped, so its scratch folder is kept beside the test binary.
fn ljspeech() -> &'static Voice {
    static VOICE: LazyLock<Voice> = LazyLock::new(|| {
        let binary = std::env::current_exe().unwrap();
        load(LJSPEECH, &binary.with_file_name("vox-piper-scratch"))
    });
    &VOICE
}

fn chunks(voice: &Voice, sentence: &str, style: &Style) -> Vec<Chunk> {
    let speech = voice.speak(sentence, style).unwrap();
    speech.collect::<Result<_, _>>().unwrap()
}

fn samples(voice: &Voice, sentence: &str, style: &Style) -> Vec<i16> {
    let chunks = chunks(voice, sentence, style).into_iter();
    chunks.flat_map(|chunk| chunk.samples).collect()
}

fn peak(samples: &[i16]) -> i16 {
    samples.iter().map(|sample| sample.abs()).max().unwrap()
}

/// A voice's two files in a temporary folder, for a test to change.
struct VoiceCopy {
    dir: TempDir,
    model: PathBuf,
    config: PathBuf,
}

impl VoiceCopy {
    /// The toy model, which loads at once, with ljspeech's configuration after `edit`.
    fn new(edit: impl FnOnce(&mut Value)) -> Self {
        let dir = tempfile::tempdir().unwrap();
        let (model, config) = (dir.path().join("v.onnx"), dir.path().join("v.onnx.json"));
        let original = fs::read(model_file(LJSPEECH, "onnx.json")).unwrap();
        let mut json = serde_json::from_slice(&original).unwrap();
        edit(&mut json);
        fs::write(&config, json.to_string()).unwrap();
        fs::write(&model, toy_model::onnx("input")).unwrap();
        Self { dir, model, config }
    }

    fn scratch_dir(&self) -> PathBuf {
        self.dir.path().join("scratch")
    }

    fn load(&self) -> Result<Voice, Error> {
        Voice::load(&self.model, &self.config, &self.scratch_dir())
    }
}
