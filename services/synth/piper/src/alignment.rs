//! Matches written words with sounded ones.
//!
//! The phonemizer does not say which phonemes came from which word. It joins some words ("of
//! the") and splits others ("42"), so they are paired by length, as sentences are in a
//! translation.

use crate::phrases;
use crate::symbols::SoundedWord;

/// What a join or a split costs, in phonemes of mismatch.
const REGROUPING_COST: f32 = 2.0;

/// A point where both the text and its sound are between words.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct WordEnd {
    pub bytes: usize,
    pub ids: usize,
}

pub fn word_ends(text: &str, sounded: &[SoundedWord]) -> Vec<WordEnd> {
    let written: Vec<_> = phrases::words(text).collect();
    let expected = running_totals(written.iter().map(|word| likely_phonemes(&text[word.clone()])));
    let actual = running_totals(sounded.iter().map(|word| word.phonemes as f32));

    // best[w][s] is the cheapest pairing of the first w written and s sounded words, with the
    // pairing that it extends.
    let mut best = vec![vec![(f32::INFINITY, (0, 0)); actual.len()]; expected.len()];
    best[0][0].0 = 0.0;
    for w in 1..expected.len() {
        for s in 1..actual.len() {
            let joins = (0..w).map(|from| (from, s - 1));
            let splits = (0..s - 1).map(|from| (w - 1, from));
            for (from_w, from_s) in joins.chain(splits) {
                let mismatch = (expected[w] - expected[from_w]) - (actual[s] - actual[from_s]);
                let regrouped = (w - from_w) + (s - from_s) - 2;
                let cost =
                    best[from_w][from_s].0 + mismatch.abs() + regrouped as f32 * REGROUPING_COST;
                if cost < best[w][s].0 {
                    best[w][s] = (cost, (from_w, from_s));
                }
            }
        }
    }

    let mut ends = Vec::new();
    let (mut w, mut s) = (written.len(), sounded.len());
    while w > 0 && s > 0 {
        ends.push(WordEnd { bytes: written[w - 1].end, ids: sounded[s - 1].end });
        (w, s) = best[w][s].1;
    }
    ends.reverse();
    ends
}

fn likely_phonemes(word: &str) -> f32 {
    let is_spelled_out = !word.chars().any(char::is_lowercase);
    let weight = |c: char| match c {
        _ if c.is_numeric() => 6.0,
        _ if c.is_alphabetic() && is_spelled_out => 2.0,
        _ if c.is_alphabetic() => 0.85,
        _ => 0.0,
    };
    word.chars().map(weight).sum()
}

/// Starts with zero, so that any run's sum is a difference of two totals.
fn running_totals(values: impl Iterator<Item = f32>) -> Vec<f32> {
    let mut totals = vec![0.0];
    for (at, value) in values.enumerate() {
        totals.push(totals[at] + value);
    }
    totals
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gives the text that has been said, and the number of sounded words that it took.
    fn pair<'a>(text: &'a str, phonemes: &[usize]) -> Vec<(&'a str, usize)> {
        let sounded: Vec<_> =
            (1..).zip(phonemes).map(|(end, &phonemes)| SoundedWord { phonemes, end }).collect();
        let ends = word_ends(text, &sounded).into_iter();
        ends.map(|end| (&text[..end.bytes], end.ids)).collect()
    }

    #[test]
    fn joined_and_split_words_stay_in_step() {
        // ˈɔːl ɒvðə fˈɔːti tˈuː pˈɑːst
        assert_eq!(
            pair("All of the 42 passed.", &[2, 4, 4, 2, 4]),
            [("All", 1), ("All of the", 2), ("All of the 42", 4), ("All of the 42 passed.", 5)]
        );
    }

    #[test]
    fn nothing_written_or_nothing_sounded_has_no_word_ends() {
        assert_eq!(pair("", &[3]), []);
        assert_eq!(pair("...", &[]), []);
    }
}
