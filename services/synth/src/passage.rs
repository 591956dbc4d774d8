//! The speakable words of one request, and where each is in what the voice is given.

use std::ops::Range;
use std::sync::Arc;

use vox_runtime::{Fault, Reason, limits};
use vox_speakable::Sentence;

/// An utterance carries its text twice, once as `heard_text`, beside a few short fields.
pub(crate) const LONGEST_TEXT: usize = limits::MESSAGE_BYTES / 2 - 16 * 1024;
/// How many words a respelling is taken to run for, at most.
const LONGEST_RESPELLING: usize = 24;

/// At least one sentence, free of secrets.
#[derive(Clone, Debug)]
pub(crate) struct Passage {
    /// Every sentence as people read it, with a space between.
    pub(crate) text: Arc<str>,
    pub(crate) lines: Arc<[PlacedSentence]>,
}

#[derive(Debug)]
pub(crate) struct PlacedSentence {
    /// Where it is in the passage's text.
    pub(crate) span: Range<usize>,
    /// The sentence as a voice is given it, with hard words respelled.
    pub(crate) spoken: String,
}

/// A word of the text has been said once the voice has come this far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct WordEnd {
    pub(crate) spoken_bytes: usize,
    pub(crate) text_bytes: usize,
}

impl Passage {
    pub(crate) fn new(sentences: Vec<Sentence>) -> Result<Self, Fault> {
        let mut text = String::new();
        let mut lines = Vec::with_capacity(sentences.len());
        for sentence in sentences {
            if !text.is_empty() {
                text.push(' ');
            }
            let start = text.len();
            text.push_str(&sentence.text);
            lines.push(PlacedSentence { span: start..text.len(), spoken: sentence.spoken });
        }
        if text.is_empty() {
            return Err(Reason::NothingToSay
                .because("There is nothing in the text that can be said. Give it some words."));
        }
        if text.len() > LONGEST_TEXT {
            return Err(Reason::TextTooLong.because(
                "Spelled out, the text would be over the limit of 4 MiB a gRPC message. \
                 Send it in parts.",
            ));
        }
        Ok(Self { text: text.into(), lines: lines.into() })
    }

    /// Pairs a line's words with the spoken ones. Those that were respelled count as said only
    /// when the next unchanged word is reached, so that nothing is claimed early.
    pub(crate) fn word_ends(&self, line: &PlacedSentence) -> Vec<WordEnd> {
        let written: Vec<_> = words(&self.text[line.span.clone()]).collect();
        let spoken: Vec<_> = words(&line.spoken).collect();
        let mut ends = Vec::with_capacity(written.len());
        let (mut w, mut s) = (0, 0);
        while w < written.len() && s < spoken.len() {
            let Some((more_written, more_spoken)) = next_step(&written[w..], &spoken[s..]) else {
                break;
            };
            (w, s) = (w + more_written, s + more_spoken);
            let text_bytes = line.span.start + written[w - 1].end;
            ends.push(WordEnd { spoken_bytes: spoken[s - 1].end, text_bytes });
        }
        ends.pop_if(|last| last.text_bytes == line.span.end);
        ends.push(WordEnd { spoken_bytes: line.spoken.len(), text_bytes: line.span.end });
        ends
    }
}

pub(crate) struct Word<'a> {
    pub(crate) text: &'a str,
    pub(crate) end: usize,
}

pub(crate) fn words(text: &str) -> impl Iterator<Item = Word<'_>> {
    let mut next = 0;
    text.split_inclusive(char::is_whitespace).filter_map(move |run| {
        let word = Word { text: run.trim_end(), end: next + run.trim_end().len() };
        next += run.len();
        (!word.text.is_empty()).then_some(word)
    })
}

/// How many words of each make up the next thing that the two have in common.
fn next_step(written: &[Word], spoken: &[Word]) -> Option<(usize, usize)> {
    if written.first()?.text == spoken.first()?.text {
        return Some((1, 1));
    }
    written.iter().enumerate().skip(1).take(LONGEST_RESPELLING).find_map(|(w, anchor)| {
        let mut ahead = spoken.iter().skip(1).take(LONGEST_RESPELLING);
        Some((w, 1 + ahead.position(|word| word.text == anchor.text)?))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sentence(text: &str, spoken: &str) -> Sentence {
        Sentence { text: text.into(), spoken: spoken.into() }
    }

    #[test]
    fn a_respelled_word_is_said_when_all_its_parts_are() {
        let second = sentence("Read stdout as JSON.", "Read standard out as jay son.");
        let passage = Passage::new(vec![sentence("Hi.", "Hi."), second]).unwrap();
        let line = &passage.lines[1];
        let pairs: Vec<_> = (passage.word_ends(line).iter())
            .map(|end| (&line.spoken[..end.spoken_bytes], &passage.text[..end.text_bytes]))
            .collect();
        assert_eq!(
            pairs,
            [
                ("Read", "Hi. Read"),
                ("Read standard out", "Hi. Read stdout"),
                ("Read standard out as", "Hi. Read stdout as"),
                ("Read standard out as jay son.", "Hi. Read stdout as JSON."),
            ]
        );
    }

    #[test]
    fn no_words_and_too_many_are_refused() {
        assert_eq!(Passage::new(Vec::new()).unwrap_err().reason(), Reason::NothingToSay);
        let long = sentence(&"a".repeat(LONGEST_TEXT + 1), "a");
        assert_eq!(Passage::new(vec![long]).unwrap_err().reason(), Reason::TextTooLong);
    }
}
