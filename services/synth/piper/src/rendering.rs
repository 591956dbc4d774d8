//! One phrase as sound: decoded in growing steps, and handed out a word at a time.

use std::collections::VecDeque;
use std::time::Duration;

use crate::alignment::WordEnd;
use crate::network::Decoding;
use crate::{Error, level};

/// The first step is what the listener waits for, and must last until the second is ready.
const FIRST_STEP: Duration = Duration::from_millis(120);
/// Longer steps waste less on context, but take longer to cancel and use more memory.
const LONGEST_STEP: Duration = Duration::from_millis(900);
/// Kept ahead of the first audible sample, so that a soft onset is not cut.
const ONSET: Duration = Duration::from_millis(10);

/// A piece of a sentence's sound. It never runs past the end of a word.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Chunk {
    /// Mono, at the voice's sample rate, and never empty.
    pub samples: Vec<i16>,
    /// How much of the sentence has been wholly said by the end of this chunk: a byte offset at
    /// the end of a word, and the sentence's length on the last chunk.
    pub spoken_bytes: usize,
}

pub(crate) struct Rendering<'a> {
    decoding: Decoding<'a>,
    sample_rate: u32,
    /// The words not yet said: the sample at which each ends, and its end in the sentence.
    word_ends: VecDeque<(usize, usize)>,
    spoken_bytes: usize,
    /// Decoded but not yet handed out, starting at sample `position` of the phrase.
    ready: Vec<f32>,
    position: usize,
    has_sounded: bool,
    /// How many samples of silence end what has been decoded.
    pub(crate) trailing_silence: usize,
}

impl<'a> Rendering<'a> {
    /// `start` is the phrase's byte offset in its sentence.
    pub(crate) fn new(
        decoding: Decoding<'a>,
        words: &[WordEnd],
        start: usize,
        sample_rate: u32,
    ) -> Self {
        let word_ends = words.iter().filter_map(|word| {
            let sample = decoding.id_ends.get(word.ids.checked_sub(1)?)?;
            Some((*sample, start + word.bytes))
        });
        Self {
            word_ends: word_ends.collect(),
            decoding,
            sample_rate,
            spoken_bytes: start,
            ready: Vec::new(),
            position: 0,
            has_sounded: false,
            trailing_silence: 0,
        }
    }

    pub(crate) fn next_chunk(&mut self) -> Result<Option<Chunk>, Error> {
        if self.ready.is_empty() {
            self.decode_step()?;
        }
        if self.ready.is_empty() {
            return Ok(None);
        }
        let mut word_ends = self.word_ends.iter().map(|&(sample, _)| sample);
        let word_end = word_ends.find(|&sample| sample > self.position);
        let length = word_end.map_or(usize::MAX, |sample| sample - self.position);
        let length = length.min(self.ready.len());
        self.position += length;
        while let Some((_, bytes)) = self.word_ends.pop_front_if(|end| end.0 <= self.position) {
            self.spoken_bytes = bytes;
        }
        Ok(Some(Chunk {
            samples: self.ready.drain(..length).map(level::to_pcm).collect(),
            spoken_bytes: self.spoken_bytes,
        }))
    }

    fn decode_step(&mut self) -> Result<(), Error> {
        // At half of what went before, no step comes late if decoding is 1.5 times as fast as
        // playing, which leaves room for cores that are busy with other work.
        let step = (self.position / 2).clamp(
            samples_in(FIRST_STEP, self.sample_rate),
            samples_in(LONGEST_STEP, self.sample_rate),
        );
        // The start marker is mostly silence, which will be trimmed.
        let lead = self.decoding.id_ends.first().copied().unwrap_or(0);
        // A step that trimming left a little short is not worth a second run.
        while self.ready.len() < step * 2 / 3 {
            let wanted = step + lead.saturating_sub(self.position + self.ready.len());
            let samples = self.decoding.read(wanted)?;
            if samples.is_empty() {
                break;
            }
            self.trailing_silence = match samples.iter().rposition(level::is_audible) {
                Some(last) => samples.len() - 1 - last,
                None => self.trailing_silence + samples.len(),
            };
            self.ready.extend(samples);
            if !self.has_sounded {
                self.trim_leading_silence();
            }
        }
        Ok(())
    }

    fn trim_leading_silence(&mut self) {
        let first_sound = self.ready.iter().position(level::is_audible);
        self.has_sounded = first_sound.is_some();
        let silence = first_sound.unwrap_or(self.ready.len());
        let excess = silence.saturating_sub(samples_in(ONSET, self.sample_rate));
        self.ready.drain(..excess);
        self.position += excess;
    }
}

pub fn samples_in(duration: Duration, sample_rate: u32) -> usize {
    (duration.as_secs_f32() * sample_rate as f32) as usize
}
