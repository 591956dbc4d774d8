//! The words of a request that its answer may repeat, and that a recognizer may not know.

use vox_speakable::{Verdict, verdict};

const MOST: usize = 24;
/// Shorter words are mostly common ones, which need no hint.
const SHORTEST: usize = 6;

/// The last come first, as a reply asks at its end. A yes is never among them, as a recognizer may make its hints out of noise.
pub(crate) fn distinctive(text: &str) -> Vec<String> {
    let mut found = Vec::<String>::new();
    let words = text.rsplit(|c: char| !c.is_alphanumeric() && c != '_');
    let is_telling = |word: &&str| {
        word.len() >= SHORTEST
            && word.starts_with(char::is_alphabetic)
            && verdict(word) != Verdict::Yes
    };
    for word in words.filter(is_telling) {
        if found.len() < MOST && !found.iter().any(|it| it.eq_ignore_ascii_case(word)) {
            found.push(word.into());
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_words_are_hinted_once_and_a_yes_never() {
        let text = "Backfill `user_id` now, or backfill later? Approve, and I go on.";
        assert_eq!(distinctive(text), ["backfill", "user_id"]);
    }
}
