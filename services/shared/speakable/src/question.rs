//! Whether a sentence is written as a question, in any language.

const MARKS: [char; 5] = ['?', '？', '؟', '\u{37e}', '፧'];
/// Japanese and Chinese ask with a last word, and may close with a full stop.
const PARTICLES: [&str; 8] = ["すか", "んか", "たか", "うか", "のか", "いか", "吗", "嗎"];
/// How far back, in characters, a Greek word makes `;` a question mark.
const GREEK_REACH: usize = 80;

/// Whether `sentence` ends as a question does.
pub fn is_question(sentence: &str) -> bool {
    let bare =
        sentence.trim_end_matches([')', '!', '.', '。', ' ', '"', '\'', '”', '’', '»', '」']);
    bare.ends_with(MARKS)
        || bare.contains('՞')
        || PARTICLES.iter().any(|particle| bare.ends_with(particle))
        || bare.strip_suffix(';').is_some_and(ends_in_greek)
}

/// A lone Greek letter is a symbol, so it takes two together.
pub(crate) fn ends_in_greek(text: &str) -> bool {
    let greek = text.chars().rev().take(GREEK_REACH).map(|c| matches!(c, '\u{386}'..='\u{3ce}'));
    greek.clone().zip(greek.skip(1)).any(|(one, other)| one && other)
}
