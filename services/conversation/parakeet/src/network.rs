//! Parakeet's network: a Conformer that encodes the sound, and an LSTM that follows the text.

mod attention;
mod convolution;
mod decoder;
mod encoder;
mod layer;
mod lstm;
mod operators;
mod subsampling;

use std::path::Path;

use rten_tensor::NdTensor;
use vox_inference::{Stop, Weights};

use crate::config::Config;
use decoder::{Decoder, Decoding};
use encoder::Encoder;
use operators::Operators;

pub(crate) struct Network {
    operators: Operators,
    encoder: Encoder,
    decoder: Decoder,
}

impl Network {
    pub(crate) fn load(path: &Path, config: &Config) -> Result<Self, Stop> {
        let weights = Weights::open(path, "", "encoder.layers.0.norm_out")?;
        Ok(Self {
            operators: Operators::new()?,
            decoder: Decoder::load(&weights, config)?,
            encoder: Encoder::load(&weights, &config.encoder)?,
        })
    }

    /// Encodes a sound, and starts an empty text for it.
    pub(crate) fn hear(
        &self,
        spectrogram: &NdTensor<f32, 2>,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<Decoding<'_>, Stop> {
        let sound = self.encoder.run(&self.operators, spectrogram, is_cancelled)?;
        self.decoder.start(&self.operators.engine, sound)
    }
}
