//! A loaded Piper voice.

use std::ops::RangeInclusive;
use std::path::Path;

use crate::config::{Config, PhonemeType};
use crate::network::{Network, Settings};
use crate::phonemizer::Phonemizer;
use crate::symbols::Symbols;
use crate::{Error, Speech};

const PACES: RangeInclusive<f32> = 0.25..=4.0;
const LIVELINESSES: RangeInclusive<f32> = 0.0..=2.0;

/// How a sentence is said.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Style {
    /// 1 is natural and larger is faster; held within 0.25 to 4.
    pub pace: f32,
    /// 1 is the voice's own variation, and 0 gives the same sound every time; held within 0 to 2.
    pub liveliness: f32,
    /// One of the configuration's speaker ids; by default the one that it names, or the first.
    pub speaker: Option<u32>,
}

impl Default for Style {
    fn default() -> Self {
        Self { pace: 1.0, liveliness: 1.0, speaker: None }
    }
}

/// A voice in memory. Any number of threads may speak with it at once.
pub struct Voice {
    config: Config,
    pub(crate) phonemizer: Phonemizer,
    pub(crate) symbols: Symbols,
    pub(crate) network: Network,
}

impl Voice {
    /// Loads `X.onnx` and `X.onnx.json`. Pronunciation data may be unpacked in `scratch_dir`,
    /// which voices and processes can share, and which may be emptied at any time.
    pub fn load(model: &Path, config: &Path, scratch_dir: &Path) -> Result<Self, Error> {
        let invalid = |reason| Error::Config { path: config.to_owned(), reason };
        let config = Config::read(config).map_err(invalid)?;
        Ok(Self {
            symbols: Symbols::new(&config).map_err(invalid)?,
            phonemizer: Phonemizer::new(&config, scratch_dir)?,
            network: Network::load(model)?,
            config,
        })
    }

    pub fn sample_rate(&self) -> u32 {
        self.config.audio.sample_rate
    }

    /// Whether it can read most of the text's letters. A voice that works from phonemes leaves
    /// that to `language_reads`, which is given eSpeak's name for its language, and the text.
    pub fn can_read(&self, text: &str, language_reads: fn(&str, &str) -> bool) -> bool {
        if self.config.phoneme_type == PhonemeType::Espeak {
            return language_reads(self.config.espeak_voice(), text);
        }
        let letters = || text.chars().filter(|c| c.is_alphabetic());
        2 * letters().filter(|letter| self.symbols.knows(*letter)).count() >= letters().count()
    }

    /// Runs every part of the voice once, so that the first real sentence is not the slowest.
    pub fn warm_up(&self) {
        if let Ok(mut speech) = self.speak("a", &Style::default()) {
            // Whatever fails here fails again, and is reported, when there is something to say.
            let _ = speech.next();
        }
    }

    /// Speaks one sentence of plain words. No work is done until the first chunk is asked for.
    pub fn speak(&self, sentence: &str, style: &Style) -> Result<Speech<'_>, Error> {
        let last = self.config.num_speakers.saturating_sub(1);
        let usual = if last > 0 { self.config.default_speaker_id } else { 0 };
        let speaker = style.speaker.unwrap_or(usual);
        if speaker as usize > last {
            return Err(Error::UnknownSpeaker { speaker, last });
        }
        let pace = held_within(PACES, style.pace);
        let liveliness = held_within(LIVELINESSES, style.liveliness);
        let own = self.config.inference;
        let settings = Settings {
            noise_scale: own.noise_scale * liveliness,
            length_scale: own.length_scale / pace,
            duration_noise_scale: own.noise_w * liveliness,
            speaker: speaker as i32,
        };
        Ok(Speech::new(self, sentence, settings, pace))
    }
}

fn held_within(range: RangeInclusive<f32>, factor: f32) -> f32 {
    if factor.is_nan() {
        return 1.0;
    }
    factor.clamp(*range.start(), *range.end())
}
