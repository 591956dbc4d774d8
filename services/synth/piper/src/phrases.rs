//! Cuts a sentence into phrases that are short enough to encode quickly.

use std::ops::{Range, RangeInclusive};

/// Encoding is not chunked, so the first phrase's length decides when sound starts.
const FIRST_PHRASE_CHARS: usize = 90;
const MAX_PHRASE_CHARS: usize = 160;
/// A shorter phrase sounds clipped, and is over before the next one is ready.
const MIN_PHRASE_CHARS: usize = 12;

/// English words that a speaker may draw breath before.
const LINKING_WORDS: [&str; 16] = [
    "after", "and", "because", "before", "but", "if", "or", "since", "so", "that", "unless",
    "until", "when", "where", "which", "while",
];

/// The clause mark that Piper voices know for this character, if it is one.
pub(crate) fn clause_mark(c: char) -> Option<char> {
    match c {
        '.' | ',' | ';' | ':' | '!' | '?' => Some(c),
        '。' | '।' | '۔' | '։' | '…' => Some('.'),
        '，' | '、' | '،' | '—' => Some(','),
        '；' | '؛' => Some(';'),
        '：' => Some(':'),
        '！' => Some('!'),
        '？' | '؟' => Some('?'),
        _ => None,
    }
}

/// The clause mark that ends the text, looking through closing quotes and brackets.
pub fn closing_mark(text: &str) -> Option<char> {
    let mut tail = text.chars().rev().take_while(|c| !c.is_alphanumeric());
    tail.find_map(clause_mark)
}

/// The byte ranges of the words, with their punctuation.
pub(crate) fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    // Only ASCII marks occur inside words, as in 3.14; the others need no space after them.
    let ends_word = |c: char| c.is_whitespace() || (!c.is_ascii() && clause_mark(c).is_some());
    text.split_inclusive(ends_word)
        .scan(0, |offset, piece| {
            let start = *offset;
            *offset += piece.len();
            Some(start..start + piece.trim_end().len())
        })
        .filter(|word| !word.is_empty())
}

/// Where the phrase that begins at byte `start` ends.
pub(crate) fn phrase_end(sentence: &str, start: usize) -> usize {
    // A phrase is encoded while earlier ones play, so a long one needs enough ahead of it.
    let limit = (start * 3).clamp(FIRST_PHRASE_CHARS, MAX_PHRASE_CHARS);
    start + cut(&sentence[start..], MIN_PHRASE_CHARS..=limit, |_, _| 0)
}

/// The byte length of the first phrase of `rest`, which has a number of characters in `lengths`
/// unless that would leave too few behind.
///
/// It ends at a clause, else before a linking word, else between the two words that `rank` likes
/// best. Of equal places it takes the last.
pub fn cut(rest: &str, lengths: RangeInclusive<usize>, rank: fn(&str, &str) -> u8) -> usize {
    let (shortest, limit) = lengths.into_inner();
    let offset_of = |chars| rest.char_indices().nth(chars).map(|(offset, _)| offset);
    let (Some(earliest), Some(latest), Some(_)) =
        (offset_of(shortest), offset_of(limit), offset_of(limit + MIN_PHRASE_CHARS))
    else {
        return rest.len();
    };

    let best = words(rest)
        .take_while(|word| word.end <= latest)
        .filter(|word| word.end >= earliest)
        .max_by_key(|word| {
            let last = &rest[word.clone()];
            let next = rest[word.end..].split_whitespace().next().unwrap_or_default();
            let place = if closing_mark(last).is_some() {
                (2, 0)
            } else if LINKING_WORDS.contains(&next) {
                (1, 0)
            } else {
                (0, rank(last, next))
            };
            (place, word.end)
        });
    best.map_or(latest, |word| word.end)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first_phrase(sentence: &str) -> &str {
        &sentence[..phrase_end(sentence, 0)]
    }

    #[test]
    fn a_short_sentence_is_one_phrase() {
        let sentence = "The build passed, and all of the tests are green again today.";
        assert_eq!(first_phrase(sentence), sentence);
    }

    #[test]
    fn a_long_sentence_is_cut_at_a_clause_else_a_link_else_a_word() {
        let tail = "word ".repeat(30);
        let clause = format!("The build passed, and it took 1,200 seconds {tail}");
        assert_eq!(first_phrase(&clause), "The build passed,");
        let link = format!("The build passed because {tail}");
        assert_eq!(first_phrase(&link), "The build passed");
        assert_eq!(first_phrase(&tail), "word ".repeat(18).trim_end());
    }

    #[test]
    fn text_without_spaces_is_cut_at_its_own_marks_or_at_the_limit() {
        let run = "语".repeat(80);
        assert_eq!(first_phrase(&format!("{run}，{run}")), format!("{run}，"));
        let endless = run.repeat(3);
        assert_eq!(first_phrase(&endless).chars().count(), FIRST_PHRASE_CHARS);
    }
}
