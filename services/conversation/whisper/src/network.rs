//! Whisper's transformer.
//!
//! The hub has its weights but no graph, so the layers are written out here, and rten runs the
//! operators that they are made of.

mod decoder;
mod encoder;
mod layers;
mod operators;
mod window;

use std::path::Path;

use vox_inference::{Stop, Weights};

pub(crate) use decoder::{Decoder, Decoding, Memory};
pub(crate) use encoder::Encoder;
use operators::HEAD_WIDTH;
pub(crate) use operators::Operators;
pub(crate) use window::Window;

pub(crate) fn load(path: &Path) -> Result<(Encoder, Decoder), Stop> {
    let weights = Weights::open(path, "model.", "encoder.layer_norm")?;
    if !weights.width().is_multiple_of(HEAD_WIDTH) {
        return Err(Stop::damaged("its width is not a whole number of heads"));
    }
    std::thread::scope(|scope| {
        let encoder = scope.spawn(|| Encoder::load(&weights));
        let decoder = Decoder::load(&weights);
        let encoder = encoder.join().map_err(|_| Stop::damaged("reading it crashed"))?;
        Ok((encoder?, decoder?))
    })
}

/// The names of the encoder's or the decoder's layers.
fn layer_names(weights: &Weights, half: &str) -> impl Iterator<Item = String> {
    let names = (0..).map(move |index| format!("{half}.layers.{index}"));
    names.take_while(|layer| weights.has(&format!("{layer}.fc1.weight")))
}
