//! Whisper's transformer.
//!
//! The hub has its weights but no graph, so the layers are written out here, and rten runs the
//! operators that they are made of.

mod decoder;
mod encoder;
mod layers;
mod linear;
mod onnx;
mod operators;
mod weights;
mod window;

use std::path::Path;

use rten_tensor::NdTensor;

use crate::error::Stop;
use decoder::Decoder;
pub(crate) use decoder::{Decoding, Memory};
use encoder::Encoder;
pub(crate) use operators::Operators;
use weights::Weights;
pub(crate) use window::Window;

/// A row for each position in the sound or the text.
type Rows = NdTensor<f32, 2>;

pub(crate) struct Network {
    pub(crate) encoder: Encoder,
    pub(crate) decoder: Decoder,
}

impl Network {
    pub(crate) fn load(path: &Path) -> Result<Self, Stop> {
        let weights = Weights::open(path)?;
        std::thread::scope(|scope| {
            let encoder = scope.spawn(|| Encoder::load(&weights));
            let decoder = Decoder::load(&weights);
            let encoder = encoder.join().map_err(|_| Stop::damaged("reading it crashed"))?;
            Ok(Self { encoder: encoder?, decoder: decoder? })
        })
    }
}
