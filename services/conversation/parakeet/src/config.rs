//! What `config.json` says that the shapes of the weights do not.

use std::path::Path;

use serde::Deserialize;
use vox_inference::{Stop, read_json};

#[derive(Deserialize)]
pub(crate) struct Config {
    /// The last token. It writes nothing.
    #[serde(rename = "blank_token_id")]
    pub(crate) blank: u16,
    /// The numbers of frames that the model can choose to move on by.
    pub(crate) durations: Vec<u8>,
    #[serde(rename = "num_decoder_layers")]
    pub(crate) decoder_layers: u8,
    #[serde(rename = "encoder_config")]
    pub(crate) encoder: EncoderConfig,
}

#[derive(Deserialize)]
pub(crate) struct EncoderConfig {
    #[serde(rename = "num_hidden_layers")]
    pub(crate) layers: u8,
    #[serde(rename = "conv_kernel_size")]
    pub(crate) kernel: u8,
    scale_input: bool,
    convolution_bias: bool,
}

impl Config {
    pub(crate) fn load(folder: &Path) -> Result<Self, Stop> {
        let config: Self = read_json(folder, "config.json")?;
        let encoder = &config.encoder;
        // Other models of the family have these. They would load, and write nonsense.
        if encoder.scale_input || encoder.convolution_bias || config.durations.is_empty() {
            return Err(Stop::damaged("config.json describes another kind of Parakeet"));
        }
        Ok(config)
    }
}
