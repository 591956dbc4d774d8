//! Piper voices on rten, decoded in chunks.
//!
//! A sentence is cut into phrases. Each is turned into phonemes, encoded whole, and then decoded
//! a little at a time, so that its first sound is ready long before its last. Everything here
//! blocks and runs on the CPU.
//!
//! This crate links eSpeak NG, which is GPL-3.0-or-later. No other crate may.

mod alignment;
mod config;
mod error;
mod level;
mod network;
mod phonemizer;
mod phrases;
mod rendering;
pub mod shared;
mod speech;
mod symbols;
#[cfg(test)]
mod tests;
mod voice;

pub use error::Error;
pub use rendering::Chunk;
pub use speech::{Speech, Style};
pub use voice::Voice;
