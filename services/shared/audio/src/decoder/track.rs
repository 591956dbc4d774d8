//! The audio track of one recording, a packet at a time.

use std::io::{self, ErrorKind, Read};
use std::time::Duration;

use symphonia::core::codecs::audio::well_known::{CODEC_ID_AAC, CODEC_ID_MP3};
use symphonia::core::errors::Error;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatReader, SeekMode, SeekTo, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream, ReadOnlySource};
use symphonia::core::packet::Packet;
use symphonia::core::units::{self, Time, TimeBase};

use super::slice::Slice;
use crate::codec::{Codec, Run, Shape};

/// A file that was written to a pipe claims a length beyond this, as its writer knew none.
const LONGEST_CLAIM: u64 = 1 << 28;
/// A few bad packets are skipped. This many in a row are not audio.
const MOST_BAD_PACKETS: usize = 100;

pub(super) struct Track {
    /// `None` for a stream.
    pub(super) bytes: Option<Slice>,
    pub(super) shape: Shape,
    /// Where it can be believed.
    pub(super) length: Option<Duration>,
    format: Box<dyn FormatReader>,
    codec: Codec,
    id: u32,
    time_base: Option<TimeBase>,
    /// For an MP3, the frames that its encoder says it added at the end.
    mp3_padding: Option<u64>,
    /// Frames that the file says are still to come.
    owed: u64,
    /// Whether the format marks its own end, and whether the bytes ran out before that.
    has_marked_end: bool,
    has_run_out: bool,
}

impl Track {
    pub(super) fn open(bytes: Slice) -> io::Result<Self> {
        Self::of(Box::new(bytes.clone()), Some(bytes))
    }

    pub(super) fn follow(stream: Box<dyn Read + Send + Sync>) -> io::Result<Self> {
        Self::of(Box::new(ReadOnlySource::new(stream)), None)
    }

    fn of(source: Box<dyn MediaSource>, bytes: Option<Slice>) -> io::Result<Self> {
        let source = MediaSourceStream::new(source, Default::default());
        let format = symphonia::default::get_probe()
            .probe(&Hint::new(), source, Default::default(), Default::default())
            .map_err(|_| unknown())?;
        let track = format.default_track(TrackType::Audio).ok_or_else(unknown)?;
        let audio = track.codec_params.as_ref().and_then(|it| it.audio()).ok_or_else(unknown)?;
        let (codec, rate) = Codec::of(audio).map_err(io::Error::other)?;
        let channels = audio.channels.as_ref().map_or(2, |it| it.count().max(1));
        let is_mp3 = audio.codec == CODEC_ID_MP3;
        // With no header to say, these lengths are guessed from the bit rate.
        let is_guess = audio.codec == CODEC_ID_AAC || (is_mp3 && track.delay.is_none());
        let frames = track.num_frames.filter(|it| *it < LONGEST_CLAIM && !is_guess);
        Ok(Self {
            bytes,
            shape: Shape { rate, channels },
            length: frames.filter(|it| *it > 0).map(|it| Duration::from_secs(it) / rate),
            id: track.id,
            time_base: track.time_base,
            mp3_padding: is_mp3.then(|| track.padding.unwrap_or(0).into()),
            owed: frames.unwrap_or(0),
            has_marked_end: ["ogg", "isomp4"].contains(&format.format_info().short_name),
            has_run_out: false,
            format,
            codec,
        })
    }

    pub(super) fn is_cut_off(&self) -> bool {
        (self.has_marked_end && self.has_run_out) || self.owed > u64::from(self.shape.rate / 4)
    }

    /// Returns how much too early it has landed. After `None` it is at no known place.
    pub(super) fn seek(&mut self, position: Duration) -> Option<Duration> {
        let time = Time::try_from_nanos_u128(position.as_nanos())?;
        let to = SeekTo::Time { time, track_id: Some(self.id) };
        let landed = self.format.seek(SeekMode::Accurate, to).ok()?;
        self.codec.reset();
        let landed = self.time_base?.calc_time(landed.actual_ts)?.as_secs_f64();
        Some(position.saturating_sub(Duration::try_from_secs_f64(landed).unwrap_or_default()))
    }

    /// `None` at the end.
    pub(super) fn read(&mut self) -> io::Result<Option<Run>> {
        for _ in 0..MOST_BAD_PACKETS {
            let Some(packet) = self.packet()? else { return Ok(None) };
            let Some(run) = self.codec.decode(&packet) else { continue };
            self.owed = self.owed.saturating_sub((run.samples.len() / run.shape.channels) as u64);
            return Ok(Some(run));
        }
        Err(io::Error::other("its audio cannot be decoded"))
    }

    fn packet(&mut self) -> io::Result<Option<Packet>> {
        loop {
            match self.format.next_packet() {
                Ok(Some(packet)) if packet.track_id != self.id => {}
                Ok(Some(mut packet)) => {
                    // All past an MP3's stated or guessed length is marked as padding.
                    if self.mp3_padding.is_some_and(|padding| packet.trim_end.get() > padding) {
                        packet.trim_end = units::Duration::ZERO;
                    }
                    return Ok(Some(packet));
                }
                Ok(None) => return Ok(None),
                Err(Error::IoError(cut)) if cut.kind() == ErrorKind::UnexpectedEof => {
                    self.has_run_out = true;
                    return Ok(None);
                }
                Err(error) => return Err(io::Error::other(error)),
            }
        }
    }
}

pub(super) fn unknown() -> io::Error {
    let why = "it is not audio in a format that Vox knows, or it is cut off";
    io::Error::new(ErrorKind::InvalidData, why)
}
