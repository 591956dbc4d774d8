//! Sample formats, resampling, Opus and audio files.
//!
//! Nothing public is generic, so that the work is compiled in this crate, which is always optimised.

mod codec;
mod decoder;
mod downmix;
pub mod opus;
mod pcm;
mod resampler;
mod tags;
mod timeline;

pub use decoder::{Decoder, takes_id3};
pub use downmix::Downmix;
pub use pcm::{from_samples, to_floats, to_pcm, to_samples};
pub use resampler::{Error, Resampler};
pub use tags::Tags;
pub use timeline::WordTimeline;
