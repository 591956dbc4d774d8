//! A file as mono or stereo samples at one rate, however many recordings were joined to make it.

mod joins;
mod sizes;
mod slice;
#[cfg(test)]
mod tests;
mod track;

use std::fs::File;
use std::io::{self, Read};
use std::time::Duration;

use self::joins::Kind;
use self::sizes::Sizes;
use self::slice::Slice;
use self::track::Track;
use crate::codec::{Run, Shape};
use crate::{Downmix, Resampler};

/// Stretches with no audio in a row, such as a tag at the end.
const MOST_SKIPPED: usize = 16;

pub struct Decoder {
    pub rate: u32,
    /// 1 or 2.
    pub channels: usize,
    /// `None` at the end.
    track: Option<Track>,
    /// What follows the track. `None` for a stream.
    rest: Option<Slice>,
    converter: Option<Converter>,
    /// Frames to throw away, as a seek lands early.
    early: usize,
    is_cut_off: bool,
}

impl Decoder {
    /// At the rate of its first recording, and in mono if that is.
    pub fn open(file: File) -> io::Result<Self> {
        let mut rest = Slice::whole(file)?;
        let track = next_track(&mut rest)?.ok_or_else(track::unknown)?;
        Ok(Self::of(track, Some(rest)))
    }

    /// For one recording that is still arriving, in mono at `rate`.
    pub fn follow(stream: Box<dyn Read + Send + Sync>, rate: u32) -> io::Result<Self> {
        Self::of(Track::follow(stream)?, None).into_mono(rate)
    }

    fn of(track: Track, rest: Option<Slice>) -> Self {
        let (rate, channels) = (track.shape.rate, track.shape.channels.min(2));
        let track = Some(track);
        Self { rate, channels, track, rest, converter: None, early: 0, is_cut_off: false }
    }

    pub fn mono(file: File, rate: u32) -> io::Result<Self> {
        Self::open(file)?.into_mono(rate)
    }

    fn into_mono(self, rate: u32) -> io::Result<Self> {
        resampler(self.rate, rate, 1)?;
        Ok(Self { rate, channels: 1, ..self })
    }

    /// Whether a file that was read from its start has ended too soon. Not every format can tell.
    pub fn is_cut_off(&self) -> bool {
        self.is_cut_off
    }

    /// Before the first read. A position past the end leaves nothing to read.
    pub fn seek(&mut self, mut position: Duration) -> io::Result<()> {
        while let Some(length) = self.track.as_ref().and_then(|track| track.length)
            && position >= length
            && let Some(rest) = self.rest.as_mut().filter(|rest| rest.length > 0)
        {
            position -= length;
            self.track = next_track(rest)?;
        }
        let Some(track) = &mut self.track else { return Ok(()) };
        let early = match track.seek(position) {
            Some(early) => early,
            // It may have no index, or be longer than it says.
            None => {
                *track = Track::open(track.bytes.clone().ok_or(io::ErrorKind::NotSeekable)?)?;
                position
            }
        };
        self.early = (early.as_secs_f64() * f64::from(self.rate)).round() as usize;
        Ok(())
    }

    /// Interleaved, and possibly none. `None` at the end.
    pub fn read(&mut self) -> io::Result<Option<Vec<f32>>> {
        let Some(track) = &mut self.track else { return Ok(None) };
        let run = track.read()?;
        let shape = run.as_ref().map(|run| run.shape);
        let spent = self.converter.take_if(|converter| Some(converter.from) != shape);
        let mut samples = spent.map(|it| it.resampler.finish()).unwrap_or_default();
        if let Some(run) = run {
            let to = Shape { rate: self.rate, channels: self.channels };
            let converter = match &mut self.converter {
                Some(converter) => converter,
                none => none.insert(Converter::new(run.shape, to)?),
            };
            samples.extend(converter.push(run));
        } else {
            self.is_cut_off |= track.is_cut_off();
            self.track = self.rest.as_mut().map_or(Ok(None), next_track)?;
        }
        let early = self.early.min(samples.len() / self.channels);
        self.early -= early;
        samples.drain(..early * self.channels);
        Ok(Some(samples))
    }
}

/// Whether an ID3 tag does it no harm: it is bare frames such as MP3's, or one WAV with true sizes.
pub fn takes_id3(file: File) -> io::Result<bool> {
    let mut file = Slice::whole(file)?;
    match joins::skip_tags(&mut file)? {
        None => Ok(true),
        Some(Kind::Wav) => match Sizes::of(&file, true)? {
            Some(sizes) => Ok(sizes.end == file.length && sizes.patches(&file)?.is_empty()),
            None => Ok(false),
        },
        Some(_) => Ok(false),
    }
}

fn next_track(rest: &mut Slice) -> io::Result<Option<Track>> {
    for _ in 0..MOST_SKIPPED {
        if rest.length == 0 {
            return Ok(None);
        }
        let (kind, bytes) = joins::take(rest)?;
        match Track::open(bytes) {
            Err(error) if kind.is_none() && error.kind() == io::ErrorKind::InvalidData => {}
            opened => return opened.map(Some),
        }
    }
    Err(track::unknown())
}

fn resampler(from: u32, to: u32, channels: usize) -> io::Result<Resampler> {
    Resampler::new(from, to, channels)
        .map_err(|_| io::Error::other(format!("its sample rate is {from} Hz")))
}

struct Converter {
    from: Shape,
    /// `None` for stereo.
    downmix: Option<Downmix>,
    resampler: Resampler,
}

impl Converter {
    fn new(from: Shape, to: Shape) -> io::Result<Self> {
        let downmix = (to.channels == 1).then(|| Downmix::new(from.channels, from.rate));
        Ok(Self { from, downmix, resampler: resampler(from.rate, to.rate, to.channels)? })
    }

    fn push(&mut self, run: Run) -> Vec<f32> {
        self.resampler.push(&match &mut self.downmix {
            Some(downmix) => downmix.push(&run.samples),
            None => stereo(run),
        })
    }
}

/// The channels past left and right go to both sides.
fn stereo(Run { samples, shape }: Run) -> Vec<f32> {
    let sides = |frame: &[f32]| {
        let rest: f32 = frame[2..].iter().sum();
        [frame[0], frame[1]].map(|side| (side + rest * 0.7) / 2.0)
    };
    match shape.channels {
        1 => samples.iter().flat_map(|sample| [*sample; 2]).collect(),
        2 => samples,
        more => samples.chunks_exact(more).flat_map(sides).collect(),
    }
}
