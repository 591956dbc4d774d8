//! A run of speech, with how far through its words it reaches.

use std::time::Duration;

use bytes::Bytes;
use vox_proto::playback::Audio;

use crate::passage::words;

/// Well within what playback takes in one message.
const LONGEST_SECONDS: usize = 2;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Chunk {
    /// Mono, signed 16-bit little-endian.
    pub(crate) pcm: Bytes,
    /// Never zero.
    pub(crate) sample_rate: u32,
    /// How many bytes of its text have been said, in whole words, once this has played.
    pub(crate) said_bytes: usize,
}

impl Chunk {
    pub(crate) fn new(samples: &[i16], sample_rate: u32, said_bytes: usize) -> Self {
        Self { pcm: vox_audio::from_samples(samples).into(), sample_rate, said_bytes }
    }

    /// Cuts audio that came with no word timings, taking every letter to last as long.
    pub(crate) fn spread(samples: &[i16], sample_rate: u32, text: &str) -> Vec<Self> {
        let mut chunks = Vec::new();
        let (mut start, mut said) = (0, 0);
        for word in words(text) {
            let is_last = text[word.end..].trim_start().is_empty();
            let word_end = if is_last { text.len() } else { word.end };
            let end = samples.len() * word_end / text.len();
            let whole = Self::new(&samples[start..end], sample_rate, word_end);
            chunks.extend(whole.in_short_runs(said));
            (start, said) = (end, word_end);
        }
        chunks
    }

    pub(crate) fn silence(length: Duration, sample_rate: u32) -> impl Iterator<Item = Self> {
        let samples = vec![0; (length.as_secs_f64() * f64::from(sample_rate)) as usize];
        Self::new(&samples, sample_rate, 0).in_short_runs(0)
    }

    /// The same audio in runs that are short and never empty. Only the last says anything new.
    pub(crate) fn in_short_runs(mut self, said_before: usize) -> impl Iterator<Item = Self> {
        let longest = 2 * LONGEST_SECONDS * self.sample_rate as usize;
        std::iter::from_fn(move || {
            let pcm = self.pcm.split_to(longest.min(self.pcm.len()));
            let said_bytes = if self.pcm.is_empty() { self.said_bytes } else { said_before };
            (!pcm.is_empty()).then_some(Self { pcm, sample_rate: self.sample_rate, said_bytes })
        })
    }

    pub(crate) fn length(&self) -> Duration {
        Duration::from_secs(self.pcm.len() as u64 / 2) / self.sample_rate
    }
}

impl From<Chunk> for Audio {
    fn from(chunk: Chunk) -> Self {
        Self { pcm: chunk.pcm, sample_rate: chunk.sample_rate, channels: 1 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spreading_keeps_every_sample_and_marks_only_word_ends() {
        let chunks = Chunk::spread(&[7; 100], 10, "go onwards");
        let shape: Vec<_> = chunks.iter().map(|it| (it.pcm.len() / 2, it.said_bytes)).collect();
        assert_eq!(shape, [(20, 2), (20, 2), (20, 2), (20, 2), (20, 10)]);
    }

    #[test]
    fn silence_lasts_as_long_as_asked() {
        let length = Duration::from_millis(4500);
        assert_eq!(Chunk::silence(length, 8000).map(|it| it.length()).sum::<Duration>(), length);
    }
}
