//! A file as mono or stereo samples, a packet at a time.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::time::Duration;

use symphonia::core::codecs::audio::well_known::{CODEC_ID_AAC, CODEC_ID_MP3};
use symphonia::core::errors::Error;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatOptions, FormatReader, SeekMode, SeekTo, TrackType};
use symphonia::core::io::{MediaSourceStream, MediaSourceStreamOptions};
use symphonia::core::meta::MetadataOptions;
use symphonia::core::units::Time;

use crate::codec::Codec;

/// A WAV that was written to a pipe claims a length beyond this, as its writer knew none.
const LONGEST_CLAIM: u64 = 1 << 28;
/// A few bad packets are a scratch. This many in a row are no audio.
const MOST_BAD_PACKETS: usize = 100;

pub struct Decoder {
    format: Box<dyn FormatReader>,
    codec: Codec,
    track: u32,
    pub rate: u32,
    /// 1 or 2. More are mixed down.
    pub channels: usize,
    /// Frames to throw away, as a seek lands early.
    early: usize,
    is_over: bool,
    /// Frames that the file says are still to come, where it can be believed.
    owed: u64,
    /// Whether the format marks its own end, and whether the bytes ran out before that.
    has_marked_end: bool,
    has_run_out: bool,
}

impl Decoder {
    pub fn open(file: File) -> io::Result<Self> {
        let unknown =
            || io::Error::other("it is not audio in a format that Vox knows, or it is cut off");
        let source = MediaSourceStream::new(Box::new(file), MediaSourceStreamOptions::default());
        let format = symphonia::default::get_probe()
            .probe(&Hint::new(), source, FormatOptions::default(), MetadataOptions::default())
            .map_err(|_| unknown())?;
        let track = format.default_track(TrackType::Audio).ok_or_else(unknown)?;
        let audio = track.codec_params.as_ref().and_then(|it| it.audio()).ok_or_else(unknown)?;
        let (codec, rate) = Codec::of(audio).map_err(io::Error::other)?;
        let channels = audio.channels.as_ref().map_or(2, |it| it.count().clamp(1, 2));
        // With no header to say, these lengths are guessed from the bit rate.
        let is_guess =
            audio.codec == CODEC_ID_AAC || (audio.codec == CODEC_ID_MP3 && track.delay.is_none());
        Ok(Self {
            owed: track.num_frames.filter(|it| *it < LONGEST_CLAIM && !is_guess).unwrap_or(0),
            has_marked_end: ["ogg", "isomp4"].contains(&format.format_info().short_name),
            has_run_out: false,
            track: track.id,
            format,
            codec,
            rate,
            channels,
            early: 0,
            is_over: false,
        })
    }

    /// Whether a file that was read from its start has ended too soon. Not every format can tell.
    pub fn is_cut_off(&self) -> bool {
        (self.has_marked_end && self.has_run_out) || self.owed > u64::from(self.rate / 4)
    }

    /// A position past the end leaves nothing to read.
    pub fn seek(&mut self, position: Duration) {
        let time = Time::try_from_nanos_u128(position.as_nanos());
        let to = time.map(|time| SeekTo::Time { time, track_id: Some(self.track) });
        match to.map(|to| self.format.seek(SeekMode::Accurate, to)) {
            Some(Ok(landed)) => {
                // In these formats a timestamp counts frames.
                let early = landed.required_ts.get() - landed.actual_ts.get().max(0);
                self.early = early.try_into().unwrap_or_default();
                self.codec.reset();
            }
            _ => self.is_over = true,
        }
    }

    /// Interleaved, and possibly none. `None` at the end.
    pub fn read(&mut self) -> io::Result<Option<Vec<f32>>> {
        for _ in 0..MOST_BAD_PACKETS {
            let packet = match self.format.next_packet() {
                Ok(Some(packet)) if !self.is_over => packet,
                Ok(_) | Err(Error::ResetRequired) => return Ok(None),
                Err(Error::IoError(cut)) if cut.kind() == ErrorKind::UnexpectedEof => {
                    self.has_run_out = true;
                    return Ok(None);
                }
                Err(error) => return Err(io::Error::other(error)),
            };
            if packet.track_id != self.track {
                return Ok(Some(Vec::new()));
            }
            let Some((samples, channels)) = self.codec.decode(&packet) else { continue };
            self.owed = self.owed.saturating_sub((samples.len() / channels) as u64);
            let mut samples = mixed(samples, channels, self.channels);
            let early = self.early.min(samples.len() / self.channels);
            self.early -= early;
            samples.drain(..early * self.channels);
            return Ok(Some(samples));
        }
        Err(io::Error::other("its audio cannot be decoded"))
    }
}

/// The channels past left and right go to both sides.
fn mixed(samples: Vec<f32>, from: usize, to: usize) -> Vec<f32> {
    if from == to {
        return samples;
    }
    let sides = |frame: &[f32]| {
        let rest: f32 = frame.iter().skip(2).sum();
        [frame[0], frame[1.min(from - 1)]]
            .map(|side| (side + rest * 0.7) / 2.0)
            .into_iter()
            .take(to)
    };
    samples.chunks_exact(from).flat_map(sides).collect()
}
