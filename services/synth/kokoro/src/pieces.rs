//! Cuts a sentence into pieces, each short enough to be made while the earlier ones play.

use vox_piper::shared::cut;

/// The most seconds of work for each second of sound at which a sentence plays on without a gap.
/// The caller must ask for chunks as fast as they come, and not at the pace of playing.
///
/// It takes all characters to last equally long, and a piece to keep to its limit. So a piece
/// that is full of numbers, or that takes in the last word or two, can still be a little late.
pub const GAPLESS_RATIO: f32 = 0.5;

/// A shorter piece sounds clipped, and is over before the next one is ready.
pub(crate) const SHORTEST_CHARS: usize = 16;
/// Nothing is heard until the first piece is whole.
const FIRST_CHARS: usize = 2 * SHORTEST_CHARS;
/// Longer pieces take more memory, and longer to cancel.
const LONGEST_CHARS: usize = 120;

const ARTICLES: [&str; 3] = ["a", "an", "the"];
const PREPOSITIONS: [&str; 13] =
    ["about", "as", "at", "by", "for", "from", "in", "into", "of", "on", "to", "with", "without"];

/// How many characters a piece may have, when `before` came ahead of it.
pub(crate) fn limit(before: &str) -> usize {
    // The first piece was made before playing began, so its length is time in hand.
    (before.chars().take(LONGEST_CHARS).count() + SHORTEST_CHARS).clamp(FIRST_CHARS, LONGEST_CHARS)
}

/// The first piece of `rest`. It passes `limit` only so as not to leave a word or two behind.
pub(crate) fn first(rest: &str, limit: usize) -> &str {
    &rest[..cut(rest, SHORTEST_CHARS..=limit, rank)]
}

/// Short pieces often end inside a clause. That is least odd where a phrase begins.
fn rank(last: &str, next: &str) -> u8 {
    let begins_phrase = |word| ARTICLES.contains(&word) || PREPOSITIONS.contains(&word);
    if begins_phrase(last) { 0 } else { 1 + u8::from(begins_phrase(next)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pieces(sentence: &str) -> Vec<&str> {
        let (mut pieces, mut start) = (Vec::new(), 0);
        while start < sentence.len() {
            let piece = first(&sentence[start..], limit(&sentence[..start]));
            start += piece.len();
            pieces.push(piece);
        }
        pieces
    }

    #[test]
    fn a_sentence_is_cut_at_a_clause_else_a_link_else_a_phrase() {
        for marked in [
            "Done.",
            "The build passed, and the tests are green.",
            "The build passed,| and all of the tests are green again.",
            "Yes, the build failed| because a lock file was out of date.",
            "I moved the retry logic| into the client module this morning.",
            "Seventeen integration tests| failed overnight without warning.",
            "I renamed the module,| updated every caller,| and ran the whole suite twice on Linux.",
        ] {
            assert_eq!(pieces(&marked.replace('|', "")).join("|"), marked);
        }
    }

    #[test]
    fn pieces_grow_no_faster_than_they_can_be_made() {
        for unit in ["word ", "one, two and three; ", "x", "语"] {
            let sentence = unit.repeat(600 / unit.chars().count());
            let lengths: Vec<_> = pieces(&sentence).iter().map(|it| it.chars().count()).collect();
            assert!(lengths[0] <= FIRST_CHARS, "{lengths:?}");
            assert!(lengths.iter().any(|&length| length > 3 * FIRST_CHARS), "{lengths:?}");
            for index in 1..lengths.len() {
                let played: usize = lengths[..index].iter().sum();
                let made: usize = lengths[1..=index].iter().sum();
                assert!(made as f32 * GAPLESS_RATIO <= played as f32, "{lengths:?}");
            }
        }
    }
}
