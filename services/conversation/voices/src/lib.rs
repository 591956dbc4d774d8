//! Whether a sound is speech, and whose voice it is.
//!
//! All audio here is one channel at [`RATE`]. Whatever runs a model blocks its thread.

mod embedder;
mod embedding;
mod error;
mod filterbank;
mod gain;
mod gate;
mod network;
mod silero;
mod speech;
mod tone;
mod verdict;
mod voiceprint;

pub use embedder::Embedder;
pub use embedding::Embedding;
pub use error::Error;
pub use gate::Gate;
pub use silero::{Silero, Stream};
pub use speech::Speech;
pub use verdict::{Verdict, judge};
pub use voiceprint::{Comparison, ENROLMENT_TEXT, Voiceprint};

/// 32 ms, the only length that Silero takes.
pub const FRAME: usize = 512;
/// Samples in a second.
pub const RATE: usize = 16_000;

/// Both models take samples between -1 and 1.
fn scaled(sample: i16) -> f32 {
    f32::from(sample) / 32_768.0
}

fn seconds(samples: usize) -> f32 {
    samples as f32 / RATE as f32
}
