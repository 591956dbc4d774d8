//! How far through its words a vendor's audio has come. No vendor says, so this is an estimate.

use crate::passage::words;

/// Ordinary speech. A letter outside ASCII takes more bytes, and mostly more time too.
const BYTES_A_SECOND: f64 = 15.0;
/// Three times the ordinary pace. Letters are counted and not bytes, so it holds in any script.
const MOST_LETTERS_A_SECOND: f64 = 40.0;

pub(super) struct Pacing {
    word_ends: Vec<usize>,
    text_bytes: usize,
    /// How much audio the text would make at an ordinary pace.
    pub(super) expected_bytes: usize,
    /// Less audio than this cannot hold the text.
    pub(super) least_bytes: usize,
    said_bytes: usize,
}

impl Pacing {
    pub(super) fn new(text: &str, sample_rate: u32, speed: f64) -> Self {
        let seconds = text.len() as f64 / BYTES_A_SECOND / speed;
        let letters = text.chars().filter(|c| c.is_alphanumeric()).count();
        let least_seconds = letters as f64 / MOST_LETTERS_A_SECOND / speed.max(1.0);
        let bytes = |seconds: f64| (seconds * 2.0 * f64::from(sample_rate)) as usize;
        Self {
            word_ends: words(text).map(|word| word.end).collect(),
            text_bytes: text.len(),
            expected_bytes: bytes(seconds),
            least_bytes: bytes(least_seconds),
            said_bytes: 0,
        }
    }

    /// The whole words within the first `audio_bytes`. The last counts only at the known end.
    pub(super) fn said_bytes(&mut self, audio_bytes: usize, total_bytes: Option<usize>) -> usize {
        if Some(audio_bytes) == total_bytes {
            return self.text_bytes;
        }
        let reach =
            self.text_bytes * audio_bytes / total_bytes.unwrap_or(self.expected_bytes).max(1);
        let passed = self.word_ends.iter().rev().skip(1).find(|end| **end <= reach);
        self.said_bytes = self.said_bytes.max(passed.copied().unwrap_or_default());
        self.said_bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "aaaa bbbb ccccc";

    #[test]
    fn audio_of_unknown_length_never_claims_the_last_word() {
        let mut pacing = Pacing::new(TEXT, 750, 1.0);
        assert_eq!([399, 400, 9000].map(|bytes| pacing.said_bytes(bytes, None)), [0, 4, 9]);
    }

    #[test]
    fn a_known_length_sets_the_pace_but_takes_nothing_back() {
        let mut pacing = Pacing::new(TEXT, 750, 1.0);
        assert_eq!(pacing.said_bytes(400, None), 4);
        let marks = [500, 1799, 1800, 3000].map(|bytes| pacing.said_bytes(bytes, Some(3000)));
        assert_eq!(marks, [4, 4, 9, 15]);
    }

    #[test]
    fn the_least_length_allows_for_the_rate_and_the_script() {
        let least = |text, speed| Pacing::new(text, 1000, speed).least_bytes;
        assert_eq!([least("abcd", 1.0), least("абвг…", 1.0), least("abcd", 4.0)], [200, 200, 50]);
    }
}
