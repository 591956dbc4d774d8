//! Numbers phonemes the way the model was trained to see them.

use vox_piper::shared::SoundedWord;

/// Starts and ends every text.
const BOUNDARY: i32 = 0;
const SPACE: i32 = 16;
/// The model has positions for no more than this between the boundaries.
const MOST_SYMBOLS: usize = 510;

/// The part of the model's vocabulary that English uses.
#[rustfmt::skip]
const IDS: &[(char, i32)] = &[
    (';', 1), (':', 2), (',', 3), ('.', 4), ('!', 5), ('?', 6),
    ('A', 24), ('I', 25), ('O', 31), ('Q', 33), ('T', 36), ('W', 39), ('Y', 41), ('ᵊ', 42),
    ('a', 43), ('b', 44), ('d', 46), ('f', 48), ('h', 50), ('i', 51), ('j', 52), ('k', 53),
    ('l', 54), ('m', 55), ('n', 56), ('p', 58), ('s', 61), ('t', 62), ('u', 63), ('v', 64),
    ('w', 65), ('z', 68), ('ɑ', 69), ('ɒ', 71), ('æ', 72), ('ɔ', 76), ('ð', 81), ('ʤ', 82),
    ('ə', 83), ('ɛ', 86), ('ɜ', 87), ('ɡ', 92), ('ɪ', 102), ('ŋ', 112), ('θ', 119), ('ɹ', 123),
    ('ʃ', 131), ('ʧ', 133), ('ʊ', 135), ('ʌ', 138), ('ʒ', 147), ('ᵻ', 177),
    ('ˈ', 156), ('ˌ', 157), ('ː', 158),
];

/// A piece as the network's input.
pub(crate) struct Sequence {
    pub(crate) ids: Vec<i32>,
    pub(crate) words: Vec<SoundedWord>,
}

impl Sequence {
    /// Leaves out the symbols that English lacks, and any that the model has no room for.
    pub(crate) fn new(phonemes: &str) -> Self {
        let mut ids = vec![BOUNDARY];
        let mut words = Vec::new();
        for written in phonemes.split_whitespace() {
            let mut word = SoundedWord { phonemes: 0, end: 0 };
            let known = written.chars().filter_map(|c| IDS.iter().find(|(it, _)| *it == c));
            let space = (ids.len() > 1 && known.clone().next().is_some()).then_some(&(' ', SPACE));
            for &(symbol, id) in space.into_iter().chain(known).take(MOST_SYMBOLS + 1 - ids.len()) {
                ids.push(id);
                if symbol.is_alphabetic() {
                    word.phonemes += usize::from(!"ˈˌː".contains(symbol));
                    word.end = ids.len();
                }
            }
            if word.phonemes > 0 {
                words.push(word);
            }
        }
        ids.push(BOUNDARY);
        Self { ids, words }
    }

    pub(crate) fn symbols(&self) -> usize {
        self.ids.len() - 2
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_symbols_are_numbered_between_boundaries() {
        let sequence = Sequence::new(" ɡˈO, $语 nˈW/.");
        assert_eq!(sequence.ids, [0, 92, 156, 31, 3, 16, 56, 156, 39, 4, 0]);
        let words: Vec<_> = sequence.words.iter().map(|word| (word.phonemes, word.end)).collect();
        assert_eq!(words, [(2, 4), (2, 9)]);
    }

    #[test]
    fn no_text_is_too_long_for_the_model() {
        assert_eq!(Sequence::new(&"nˈW ".repeat(400)).symbols(), MOST_SYMBOLS);
    }
}
