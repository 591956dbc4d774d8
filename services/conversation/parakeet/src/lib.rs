//! Parakeet on rten, straight from its safetensors.
//!
//! [`Parakeet::load`] reads a folder as the hub has it, and [`Parakeet::transcribe`] turns up to
//! 30 s of sound into a [`Transcript`]. Both block, so keep them off an async runtime's threads.

mod config;
mod error;
mod mel;
mod network;
mod parakeet;
mod search;
#[cfg(test)]
mod tests;
mod transcript;
mod vocabulary;

pub use error::Error;
pub use parakeet::Parakeet;
pub use transcript::Transcript;

/// Sound is mono, at this many samples a second.
pub const SAMPLE_RATE: u32 = 16_000;
/// The most that can be transcribed at once.
pub const MAX_SAMPLES: usize = 30 * SAMPLE_RATE as usize;
