//! Kokoro voices on rten, in American and British English.
//!
//! The model makes a piece of text whole before any of it can be heard, and is slow. So a sentence
//! is cut into pieces, of which the first is short. Everything here blocks and runs on the CPU.
//!
//! Phonemes come from `vox-piper`, which links eSpeak NG under GPL-3.0-or-later.

mod cost;
mod error;
mod kokoro;
mod network;
mod phonemes;
mod pieces;
mod rendering;
mod speaker;
mod speech;
mod symbols;
#[cfg(test)]
mod tests;

pub use cost::Cost;
pub use error::Error;
pub use kokoro::Kokoro;
pub use pieces::GAPLESS_RATIO;
pub use speaker::Speaker;
pub use speech::{PACES, Speech};
pub use vox_piper::Chunk;

/// Sound is mono, at this many samples a second.
pub const SAMPLE_RATE: u32 = 24_000;
