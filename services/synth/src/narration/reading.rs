//! The sentences that one voice has in hand, and how they are cut into pieces for it.

use std::ops::Range;
use std::sync::Arc;

use crate::passage::{Passage, WordEnd};
use crate::provider::Voice;

/// A piece is held whole for the cache, so a sentence that never ends is cut.
pub(super) const LONGEST_PIECE: usize = 1000;
/// A vendor's piece is at most this many times all that came before. So the first is one
/// sentence and starts soon, and each has time to be made while the last one plays.
const GROWTH: usize = 3;

pub(super) struct Reading {
    pub(super) lines: Range<usize>,
    /// Those lines, with a space between.
    pub(super) spoken: String,
    word_ends: Vec<WordEnd>,
    pub(super) voice: Arc<dyn Voice>,
    pub(super) spoken_bytes: usize,
}

impl Reading {
    /// As many sentences as the voice takes at once, from line `first`.
    pub(super) fn at(passage: &Passage, first: usize, voice: Arc<dyn Voice>) -> Self {
        let most = voice.longest_request().unwrap_or_default();
        let mut room = Some(most.min(GROWTH * passage.lines[first].span.start) + 1);
        let fitting = passage.lines[first..].iter().take_while(|line| {
            room = room.and_then(|room| room.checked_sub(line.spoken.len() + 1));
            room.is_some()
        });
        Self::of(passage, first..first + fitting.count().max(1), voice)
    }

    fn of(passage: &Passage, lines: Range<usize>, voice: Arc<dyn Voice>) -> Self {
        let (mut spoken, mut word_ends) = (String::new(), Vec::new());
        for line in &passage.lines[lines.clone()] {
            let moved =
                |end: WordEnd| WordEnd { spoken_bytes: spoken.len() + end.spoken_bytes, ..end };
            word_ends.extend(passage.word_ends(line).into_iter().map(moved));
            spoken.extend([&line.spoken, " "]);
        }
        spoken.pop();
        Self { lines, spoken, word_ends, voice, spoken_bytes: 0 }
    }

    /// Keeps only the sentence that it has come to, for another voice to finish.
    pub(super) fn narrowed(self, passage: &Passage) -> Self {
        let (mut line, mut spoken_bytes) = (self.lines.start, self.spoken_bytes);
        while line + 1 < self.lines.end && spoken_bytes >= passage.lines[line].spoken.len() {
            spoken_bytes = spoken_bytes.saturating_sub(passage.lines[line].spoken.len() + 1);
            line += 1;
        }
        Self { spoken_bytes, ..Self::of(passage, line..line + 1, self.voice) }
    }

    /// What to give the voice next, if anything is left after `from`.
    pub(super) fn piece_after(&self, from: usize) -> Option<Range<usize>> {
        next_piece(&self.spoken, from, self.voice.longest_request().unwrap_or(LONGEST_PIECE))
    }

    /// Moves on, and returns how far that is through the passage's text, if a word has been said.
    pub(super) fn advance(&mut self, spoken_bytes: usize) -> Option<usize> {
        self.spoken_bytes = self.spoken_bytes.max(self.spoken.floor_char_boundary(spoken_bytes));
        let said = self.word_ends.partition_point(|end| end.spoken_bytes <= self.spoken_bytes);
        self.word_ends[..said].last().map(|word| word.text_bytes)
    }
}

pub(super) fn next_piece(spoken: &str, from: usize, longest: usize) -> Option<Range<usize>> {
    let rest = spoken[from..].trim_start();
    let start = spoken.len() - rest.len();
    let most = &rest[..rest.floor_char_boundary(longest)];
    let word_end = most.rfind(char::is_whitespace).filter(|_| most.len() < rest.len());
    (!rest.is_empty()).then(|| start..start + word_end.unwrap_or(most.len()))
}
