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
pub(crate) use decoder::{Decoder, Decoding, Memory};
pub(crate) use encoder::Encoder;
pub(crate) use operators::Operators;
use weights::Weights;
pub(crate) use window::Window;

/// A row for each position in the sound or the text.
type Rows = NdTensor<f32, 2>;
type Vector = NdTensor<f32, 1>;

pub(crate) fn load(path: &Path) -> Result<(Encoder, Decoder), Stop> {
    let weights = Weights::open(path)?;
    std::thread::scope(|scope| {
        let encoder = scope.spawn(|| Encoder::load(&weights));
        let decoder = Decoder::load(&weights);
        let encoder = encoder.join().map_err(|_| Stop::damaged("reading it crashed"))?;
        Ok((encoder?, decoder?))
    })
}
