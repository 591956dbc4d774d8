//! A sentence being spoken: its phrases in turn, with the pauses after them.

use std::ops::RangeInclusive;
use std::time::Duration;

use crate::network::Settings;
use crate::rendering::{Chunk, Rendering, samples_in};
use crate::{Error, Voice, alignment, phrases};

/// Pauses at a natural pace. The silence that the voice leaves by itself counts towards them.
const SENTENCE_PAUSE: Duration = Duration::from_millis(250);
const CLAUSE_PAUSE: Duration = Duration::from_millis(120);

const PACES: RangeInclusive<f32> = 0.25..=4.0;
const LIVELINESSES: RangeInclusive<f32> = 0.0..=2.0;

/// How a sentence is said.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Style {
    /// 1 is natural and larger is faster; held within 0.25 to 4.
    pub pace: f32,
    /// 1 is the voice's own variation, and 0 gives the same sound every time; held within 0 to 2.
    pub liveliness: f32,
    /// One of the configuration's speaker ids; by default the one that it names, or the first.
    pub speaker: Option<u32>,
}

impl Default for Style {
    fn default() -> Self {
        Self { pace: 1.0, liveliness: 1.0, speaker: None }
    }
}

impl Voice {
    /// Runs every part of the voice once, so that the first real sentence is not the slowest.
    pub fn warm_up(&self) {
        if let Ok(mut speech) = self.speak("a", &Style::default()) {
            // Whatever fails here fails again, and is reported, when there is something to say.
            let _ = speech.next();
        }
    }

    /// Speaks one sentence of plain words. No work is done until the first chunk is asked for.
    pub fn speak(&self, sentence: &str, style: &Style) -> Result<Speech<'_>, Error> {
        let last = self.config.num_speakers.saturating_sub(1);
        let usual = if last > 0 { self.config.default_speaker_id } else { 0 };
        let speaker = style.speaker.unwrap_or(usual);
        if speaker as usize > last {
            return Err(Error::UnknownSpeaker { speaker, last });
        }
        let pace = held_within(PACES, style.pace);
        let liveliness = held_within(LIVELINESSES, style.liveliness);
        let own = self.config.inference;
        let settings = Settings {
            noise_scale: own.noise_scale * liveliness,
            length_scale: own.length_scale / pace,
            duration_noise_scale: own.noise_w * liveliness,
            speaker: speaker as i32,
        };
        Ok(Speech {
            voice: self,
            sentence: sentence.to_owned(),
            settings,
            pace,
            phrase: None,
            phrase_end: 0,
            is_finished: false,
        })
    }
}

/// Takes NaN for 1.
pub fn held_within(range: RangeInclusive<f32>, factor: f32) -> f32 {
    if factor.is_nan() { 1.0 } else { factor.clamp(*range.start(), *range.end()) }
}

/// A sentence's chunks. The work is done in `next`, so dropping this cancels it.
///
/// There is always at least one item, and none after an error.
pub struct Speech<'a> {
    voice: &'a Voice,
    sentence: String,
    settings: Settings,
    pace: f32,
    phrase: Option<Rendering<'a>>,
    /// Where the current phrase ends and the next begins.
    phrase_end: usize,
    is_finished: bool,
}

impl<'a> Speech<'a> {
    fn next_chunk(&mut self) -> Result<Chunk, Error> {
        if self.phrase.is_none() {
            self.phrase = self.start_phrase()?;
        }
        if let Some(phrase) = &mut self.phrase
            && let Some(chunk) = phrase.next_chunk()?
        {
            return Ok(chunk);
        }
        let silence = self.phrase.take().map_or(0, |it| it.trailing_silence);
        self.is_finished = self.phrase_end == self.sentence.len();
        Ok(self.pause(silence))
    }

    /// Gives `None` for a phrase with nothing to pronounce.
    fn start_phrase(&mut self) -> Result<Option<Rendering<'a>>, Error> {
        let (voice, start) = (self.voice, self.phrase_end);
        self.phrase_end = phrases::phrase_end(&self.sentence, start);
        let text = &self.sentence[start..self.phrase_end];
        let is_last = self.phrase_end == self.sentence.len();

        let default_mark = if is_last { '.' } else { ',' };
        let phonemes = voice.phonemizer.phonemize(text, default_mark)?;
        let sequence = voice.symbols.sequence(&phonemes);
        if sequence.words.is_empty() {
            return Ok(None);
        }
        let words = alignment::word_ends(text, &sequence.words);
        let decoding = voice.network.start(&sequence.ids, self.settings)?;
        Ok(Some(Rendering::new(decoding, &words, start, voice.sample_rate())))
    }

    fn pause(&self, silence_so_far: usize) -> Chunk {
        let pause = if self.is_finished {
            SENTENCE_PAUSE
        } else if phrases::closing_mark(&self.sentence[..self.phrase_end]).is_some() {
            CLAUSE_PAUSE
        } else {
            Duration::ZERO
        };
        let length = samples_in(pause.div_f32(self.pace), self.voice.sample_rate());
        Chunk {
            samples: vec![0; length.saturating_sub(silence_so_far).max(1)],
            spoken_bytes: self.phrase_end,
        }
    }
}

impl Iterator for Speech<'_> {
    type Item = Result<Chunk, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.is_finished {
            return None;
        }
        let chunk = self.next_chunk();
        self.is_finished |= chunk.is_err();
        Some(chunk)
    }
}
