//! A sentence being spoken: its pieces in turn, with the pauses after them.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use vox_piper::shared::{closing_mark, held_within, samples_in, word_ends};

use crate::symbols::Sequence;
use crate::{Chunk, Cost, Error, Kokoro, SAMPLE_RATE, Speaker, pieces, rendering};

/// Pauses at a natural pace.
const SENTENCE_PAUSE: Duration = Duration::from_millis(250);
const CLAUSE_PAUSE: Duration = Duration::from_millis(150);
const WORD_PAUSE: Duration = Duration::from_millis(10);

/// Beyond these paces the model slurs.
pub const PACES: RangeInclusive<f32> = 0.7..=1.5;
/// Ordinary words have about one symbol a character. Numbers and emoji have many more.
const MOST_SYMBOLS_PER_CHAR: usize = 2;

/// One piece, as long as a usual first one.
const MEASURED_SENTENCE: &str = "The tests have passed.";

impl Kokoro {
    /// Speaks one sentence of plain words. No work is done until the first chunk is asked for.
    ///
    /// A `pace` of 1 is natural and larger is faster; it is held within [`PACES`].
    pub fn speak<'a>(&'a self, sentence: &str, speaker: &'a Speaker, pace: f32) -> Speech<'a> {
        Speech {
            kokoro: self,
            speaker,
            sentence: sentence.to_owned(),
            pace: held_within(PACES, pace),
            made_bytes: 0,
            ready: VecDeque::new(),
            costs: Vec::new(),
            is_finished: false,
        }
    }

    /// Times a fixed phrase of about a second and a half. This also warms the model up.
    pub fn measure(&self, speaker: &Speaker) -> Result<Cost, Error> {
        self.speak(MEASURED_SENTENCE, speaker, 1.0).make_piece()
    }
}

/// A sentence's chunks. The work is done in `next`, a piece at a time, so dropping this cancels
/// the pieces that have not begun.
///
/// There is always at least one item, and none after an error.
pub struct Speech<'a> {
    kokoro: &'a Kokoro,
    speaker: &'a Speaker,
    sentence: String,
    pace: f32,
    /// Where the next piece begins.
    made_bytes: usize,
    ready: VecDeque<Chunk>,
    costs: Vec<Cost>,
    is_finished: bool,
}

impl Speech<'_> {
    /// What each piece so far has cost, apart from those with nothing to pronounce.
    pub fn costs(&self) -> &[Cost] {
        &self.costs
    }

    fn make_piece(&mut self) -> Result<Cost, Error> {
        let began = Instant::now();
        let start = self.made_bytes;
        let (text, sequence) = self.next_text()?;
        let end = start + text.len();
        let mut chunks = Vec::new();
        if !sequence.words.is_empty() {
            let style = self.speaker.style(sequence.symbols());
            let sound = self.kokoro.network.run(&sequence, style, self.pace)?;
            chunks = rendering::chunks(&sound, &word_ends(text, &sequence.words), start);
        }
        let has_sound = !chunks.is_empty();
        chunks.push(self.pause(end));

        let samples: usize = chunks.iter().map(|chunk| chunk.samples.len()).sum();
        let sound = Duration::from_secs_f64(samples as f64 / f64::from(SAMPLE_RATE));
        let cost = Cost { work: began.elapsed(), sound };
        self.costs.extend(has_sound.then_some(cost));
        self.ready.extend(chunks);
        self.made_bytes = end;
        Ok(cost)
    }

    /// The next piece, made shorter if it takes far longer to say than to write.
    fn next_text(&self) -> Result<(&str, Sequence), Error> {
        let (before, rest) = self.sentence.split_at(self.made_bytes);
        let mut limit = pieces::limit(before);
        let most_symbols = limit * MOST_SYMBOLS_PER_CHAR;
        loop {
            let text = pieces::first(rest, limit);
            let default_mark = if text.len() == rest.len() { '.' } else { ',' };
            let phonemes = self.kokoro.phonemize(text, default_mark, self.speaker.accent)?;
            let sequence = Sequence::new(&phonemes);
            limit /= 2;
            if sequence.symbols() <= most_symbols || limit < pieces::SHORTEST_CHARS {
                return Ok((text, sequence));
            }
        }
    }

    fn pause(&self, piece_end: usize) -> Chunk {
        let pause = if piece_end == self.sentence.len() {
            SENTENCE_PAUSE
        } else if closing_mark(&self.sentence[self.made_bytes..piece_end]).is_some() {
            CLAUSE_PAUSE
        } else {
            WORD_PAUSE
        };
        let samples = vec![0; samples_in(pause.div_f32(self.pace), SAMPLE_RATE)];
        Chunk { samples, spoken_bytes: piece_end }
    }
}

impl Iterator for Speech<'_> {
    type Item = Result<Chunk, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.ready.is_empty() && !self.is_finished {
            let made = self.make_piece();
            self.is_finished = made.is_err() || self.made_bytes == self.sentence.len();
            if let Err(error) = made {
                return Some(Err(error));
            }
        }
        self.ready.pop_front().map(Ok)
    }
}
