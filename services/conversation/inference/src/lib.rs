//! What the recognizers share to run a safetensors model on rten.
//!
//! The hub has their weights but no graphs. So each writes out its own layers, from the parts
//! here, and rten runs the operators that they are made of.

mod engine;
mod filterbank;
mod json;
mod linear;
mod norm;
mod onnx;
mod scores;
mod stop;
mod weights;

use rten_tensor::NdTensor;

pub use engine::{Engine, Operator};
pub use filterbank::Filterbank;
pub use json::read_json;
pub use linear::{Linear, Quantized};
pub use norm::Norm;
pub use onnx::Attribute;
pub use scores::{likeliest, log_probability};
pub use stop::Stop;
pub use weights::Weights;

/// A row for each position in the sound or the text.
pub type Rows = NdTensor<f32, 2>;
pub type Vector = NdTensor<f32, 1>;
