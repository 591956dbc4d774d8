//! A voice's `.onnx.json` file.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use serde::Deserialize;

const MAX_BYTES: u64 = 1 << 20;
const MAX_SPEAKERS: usize = 100_000;

#[derive(Deserialize)]
pub(crate) struct Config {
    pub(crate) audio: Audio,
    espeak: Option<Espeak>,
    #[serde(default)]
    pub(crate) inference: Inference,
    #[serde(default)]
    pub(crate) phoneme_type: PhonemeType,
    /// Phonemes to be replaced by others before they are numbered.
    #[serde(default)]
    pub(crate) phoneme_map: HashMap<String, Vec<String>>,
    pub(crate) phoneme_id_map: HashMap<String, Vec<i32>>,
    #[serde(default)]
    pub(crate) num_speakers: usize,
    #[serde(default)]
    pub(crate) default_speaker_id: u32,
    /// Runs of phonemes that the voice was trained to take as one, such as `a` and `ɪ`.
    pub(crate) vowel_clusters: Option<Vec<Vec<String>>>,
}

#[derive(Deserialize)]
pub(crate) struct Audio {
    pub(crate) sample_rate: u32,
}

#[derive(Deserialize)]
struct Espeak {
    voice: String,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(default)]
pub(crate) struct Inference {
    pub(crate) noise_scale: f32,
    pub(crate) length_scale: f32,
    /// The noise in the phonemes' durations.
    pub(crate) noise_w: f32,
}

impl Default for Inference {
    fn default() -> Self {
        Self { noise_scale: 0.667, length_scale: 1.0, noise_w: 0.8 }
    }
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub(crate) enum PhonemeType {
    /// Some releases of Piper's trainer wrote the name of their Python enum member.
    #[default]
    #[serde(alias = "PhonemeType.ESPEAK")]
    Espeak,
    /// The model reads letters.
    #[serde(alias = "PhonemeType.TEXT")]
    Text,
}

impl Config {
    pub(crate) fn read(path: &Path) -> io::Result<Self> {
        let mut text = String::new();
        File::open(path)?.take(MAX_BYTES + 1).read_to_string(&mut text)?;
        if text.len() as u64 > MAX_BYTES {
            return Err(io::Error::other("it is larger than 1 MiB"));
        }
        let config: Self = serde_json::from_str(text.trim_start_matches('\u{feff}'))?;
        match config.field_out_of_range() {
            Some(field) => Err(io::Error::other(format!("{field} is out of range"))),
            None => Ok(config),
        }
    }

    fn field_out_of_range(&self) -> Option<&'static str> {
        let scales = self.inference;
        let is_name = |name: &str| {
            name.starts_with(|c: char| c.is_ascii_alphabetic())
                && (name.chars()).all(|c| c.is_ascii_alphanumeric() || "-_+".contains(c))
        };
        let is_text = self.phoneme_type == PhonemeType::Text;
        let checks = [
            ("sample_rate", (8_000..=96_000).contains(&self.audio.sample_rate)),
            ("length_scale", (0.1..=5.0).contains(&scales.length_scale)),
            ("noise_scale", (0.0..=2.0).contains(&scales.noise_scale)),
            ("noise_w", (0.0..=2.0).contains(&scales.noise_w)),
            ("num_speakers", self.num_speakers <= MAX_SPEAKERS),
            ("espeak.voice", is_text || is_name(self.espeak_voice())),
        ];
        let failed = checks.into_iter().find(|(_, passed)| !passed);
        failed.map(|(field, _)| field)
    }

    /// The language as eSpeak names it, such as `en-us`; empty if there is none.
    pub(crate) fn espeak_voice(&self) -> &str {
        self.espeak.as_ref().map_or("", |espeak| &espeak.voice)
    }
}
