//! Sample formats, resampling, Opus and audio files.
//!
//! Nothing here is generic, so that the work is compiled in this crate, which is always optimised.

mod codec;
mod decoder;
pub mod opus;
mod pcm;
mod resampler;

pub use decoder::Decoder;
pub use pcm::{from_samples, to_floats, to_pcm, to_samples};
pub use resampler::{Error, Resampler};
