//! Decoding, measuring, encoding and tagging. Everything here blocks.

mod encoder;
mod loudness;
mod reader;
mod tags;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::io;

use vox_audio::Decoder;

pub(crate) use self::encoder::{Encoder, SPEECH_RATE};
pub(crate) use self::loudness::{Measure, gain, measure};
pub(crate) use self::reader::Reader;
pub(crate) use self::tags::{Label, tag};

/// A file whose audio playback can take.
fn open(file: File) -> io::Result<Decoder> {
    let decoder = Decoder::open(file)?;
    if !(8_000..=192_000).contains(&decoder.rate) {
        return Err(io::Error::other("its sample rate is not from 8 to 192 kHz"));
    }
    Ok(decoder)
}
