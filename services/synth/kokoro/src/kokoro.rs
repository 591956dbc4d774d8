//! The loaded model.

use std::path::Path;

use vox_piper::shared::English;

use crate::Error;
use crate::network::Network;
use crate::phonemes::{self, Accent};

/// The model in memory. Any number of threads may speak with it at once, in any voices.
pub struct Kokoro {
    american: English,
    british: English,
    pub(crate) network: Network,
}

impl Kokoro {
    /// Loads the 32-bit `model.onnx`. Pronunciation data may be unpacked in `scratch_dir`, which
    /// Piper's voices and other processes can share, and which may be emptied at any time.
    pub fn load(model_file: &Path, scratch_dir: &Path) -> Result<Self, Error> {
        Ok(Self {
            american: English::new("en-us", scratch_dir)?,
            british: English::new("en", scratch_dir)?,
            network: Network::load(model_file)?,
        })
    }

    /// Text with no clause mark at its end gets `default_mark`.
    pub(crate) fn phonemize(
        &self,
        text: &str,
        default_mark: char,
        accent: Accent,
    ) -> Result<String, Error> {
        let phonemizer = match accent {
            Accent::American => &self.american,
            Accent::British => &self.british,
        };
        Ok(phonemes::from_espeak(&phonemizer.phonemize(text, default_mark)?, accent))
    }
}
