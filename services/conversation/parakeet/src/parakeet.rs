//! A loaded model.

use std::path::{Path, PathBuf};

use vox_inference::Stop;

use crate::config::Config;
use crate::mel::{MIN_SAMPLES, Mel};
use crate::network::Network;
use crate::search::search;
use crate::vocabulary::Vocabulary;
use crate::{Error, MAX_SAMPLES, Transcript};

/// Any number of threads may use one at once.
pub struct Parakeet {
    folder: PathBuf,
    config: Config,
    mel: Mel,
    network: Network,
    vocabulary: Vocabulary,
}

impl Parakeet {
    /// The folder holds `model.safetensors`, `tokenizer.json` and `config.json`.
    pub fn load(folder: &Path) -> Result<Self, Error> {
        let load = || {
            let config = Config::load(folder)?;
            let vocabulary = Vocabulary::load(folder, config.blank.into())?;
            let network = Network::load(&folder.join("model.safetensors"), &config)?;
            Ok(Self { folder: folder.to_owned(), config, mel: Mel::new(), network, vocabulary })
        };
        load().map_err(|stop| Error::in_folder(stop, folder))
    }

    /// Takes mono samples from -1 to 1, and asks `is_cancelled` between layers and between tokens.
    ///
    /// The model tells the language by itself, and takes no hints.
    pub fn transcribe(
        &self,
        samples: &[f32],
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<Transcript, Error> {
        if samples.len() > MAX_SAMPLES {
            return Err(Error::TooLong);
        }
        if samples.len() < MIN_SAMPLES || !samples.iter().any(|sample| sample.is_normal()) {
            return Ok(Transcript::SILENCE);
        }
        self.recognize(samples, is_cancelled).map_err(|stop| Error::in_folder(stop, &self.folder))
    }

    fn recognize(
        &self,
        samples: &[f32],
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<Transcript, Stop> {
        let mut decoding = self.network.hear(&self.mel.spectrogram(samples), is_cancelled)?;
        let Config { blank, durations, .. } = &self.config;
        let tokens = search(&mut decoding, (*blank).into(), durations, is_cancelled)?;
        Ok(Transcript::new(&tokens, &self.vocabulary))
    }
}
