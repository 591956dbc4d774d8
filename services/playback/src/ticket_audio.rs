//! A ticket's audio as it was sent, kept until it has been heard.
//!
//! It is resampled only on its way to the mixer, so it can go on after a change of device.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::time::Duration;

use vox_proto::playback::Audio;
use vox_runtime::{Fault, Reason};

use crate::frames;

const RATES: RangeInclusive<u32> = 8_000..=192_000;
/// Small messages are joined into pieces of about this length.
const PIECE: Duration = Duration::from_secs(1);
/// Only a format that changes with every few frames comes near this.
const MOST_PIECES: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Format {
    pub(crate) rate: u32,
    pub(crate) channels: usize,
}

impl Format {
    /// The format of a message, if it is one that the contract allows.
    pub(crate) fn of(audio: &Audio) -> Result<Self, Fault> {
        let format = Self { rate: audio.sample_rate, channels: audio.channels.max(1) as usize };
        let problem = if !RATES.contains(&format.rate) {
            format!("The sample rate is {} Hz. Send 8,000 to 192,000.", format.rate)
        } else if format.channels > 2 {
            format!("The audio has {} channels. Send 1 or 2.", format.channels)
        } else if !audio.pcm.len().is_multiple_of(format.frame_bytes()) {
            "The audio ends in the middle of a frame. Send whole 16-bit frames.".into()
        } else {
            return Ok(format);
        };
        Err(Reason::BadRequest.because(problem))
    }

    pub(crate) fn duration(self, bytes: usize) -> Duration {
        frames::duration((bytes / self.frame_bytes()) as u64, self.rate)
    }

    fn bytes(self, duration: Duration) -> usize {
        frames::count(duration, self.rate) as usize * self.frame_bytes()
    }

    fn frame_bytes(self) -> usize {
        2 * self.channels
    }
}

#[derive(Clone)]
struct Piece {
    start: Duration,
    format: Format,
    pcm: Vec<u8>,
}

impl Piece {
    fn end(&self) -> Duration {
        self.start + self.format.duration(self.pcm.len())
    }
}

#[derive(Clone, Default)]
pub(crate) struct TicketAudio {
    /// The last one always stays, as it knows the length.
    pieces: VecDeque<Piece>,
}

impl TicketAudio {
    pub(crate) fn of(format: Format, pcm: Vec<u8>) -> Self {
        Self { pieces: [Piece { start: Duration::ZERO, format, pcm }].into() }
    }

    pub(crate) fn push(&mut self, format: Format, pcm: &[u8]) -> Result<(), Fault> {
        let (start, full) = (self.length(), self.pieces.len() >= MOST_PIECES);
        match self.pieces.back_mut() {
            Some(last) if last.format == format && start - last.start < PIECE => {
                last.pcm.extend_from_slice(pcm);
            }
            _ if full => {
                return Err(Reason::BadRequest
                    .because("The audio's format changes too often. Send longer runs of each."));
            }
            _ => self.pieces.push_back(Piece { start, format, pcm: pcm.to_vec() }),
        }
        Ok(())
    }

    /// All that was ever pushed, forgotten or not.
    pub(crate) fn length(&self) -> Duration {
        self.pieces.back().map_or(Duration::ZERO, Piece::end)
    }

    /// Up to `most` of the audio at `position`, which moves past it.
    pub(crate) fn read(&self, position: &mut Duration, most: Duration) -> Option<(Format, &[u8])> {
        let piece = self.pieces.get(self.pieces.partition_point(|p| p.end() <= *position))?;
        let Piece { start, format, pcm } = piece;
        let from = format.bytes(position.saturating_sub(*start));
        let to = pcm.len().min(from + format.bytes(most));
        *position = *start + format.duration(to);
        Some((*format, pcm.get(from..to)?))
    }

    pub(crate) fn forget_before(&mut self, position: Duration) {
        let past = self.pieces.partition_point(|piece| piece.end() <= position);
        self.pieces.drain(..past.min(self.pieces.len().saturating_sub(1)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MONO: Format = Format { rate: 23_371, channels: 1 };
    const STEREO: Format = Format { rate: 44_100, channels: 2 };

    #[test]
    fn every_byte_is_read_once_across_changes_of_format() {
        let pcm: Vec<u8> = (0..40_000).map(|n| (n % 251) as u8).collect();
        let mut audio = TicketAudio::default();
        for (chunk, format) in pcm.chunks(4004).zip([MONO, MONO, STEREO].into_iter().cycle()) {
            audio.push(format, chunk).unwrap();
        }
        let (mut position, mut read) = (Duration::ZERO, Vec::new());
        while let Some((_, bytes)) = audio.read(&mut position, Duration::from_millis(7)) {
            read.extend_from_slice(bytes);
        }
        assert_eq!((read, position), (pcm, audio.length()));
    }

    #[test]
    fn what_was_heard_is_forgotten_and_the_length_stays() {
        let mut audio = TicketAudio::default();
        (0..100).for_each(|_| audio.push(MONO, &[0; 2 * 23_371]).unwrap());
        audio.forget_before(Duration::MAX);
        assert_eq!((audio.pieces.len(), audio.length()), (1, Duration::from_secs(100)));
    }

    #[test]
    fn audio_outside_the_contract_is_refused() {
        for (bytes, sample_rate, channels) in [(2, 7_999, 1), (6, 8_000, 3), (6, 8_000, 2)] {
            let audio = Audio { pcm: vec![0; bytes].into(), sample_rate, channels };
            assert_eq!(Format::of(&audio).unwrap_err().reason(), Reason::BadRequest);
        }
    }
}
