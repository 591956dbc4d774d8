//! A loaded Piper voice.

use std::path::Path;

use crate::Error;
use crate::config::{Config, PhonemeType};
use crate::network::Network;
use crate::phonemizer::Phonemizer;
use crate::symbols::Symbols;

/// A voice in memory. Any number of threads may speak with it at once.
pub struct Voice {
    pub(crate) config: Config,
    pub(crate) phonemizer: Phonemizer,
    pub(crate) symbols: Symbols,
    pub(crate) network: Network,
}

impl Voice {
    /// Loads `X.onnx` and `X.onnx.json`. Pronunciation data may be unpacked in `scratch_dir`,
    /// which voices and processes can share, and which may be emptied at any time.
    pub fn load(model: &Path, config: &Path, scratch_dir: &Path) -> Result<Self, Error> {
        let invalid = |reason| Error::Config { path: config.to_owned(), reason };
        let config = Config::read(config).map_err(|error| invalid(error.to_string()))?;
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
}
