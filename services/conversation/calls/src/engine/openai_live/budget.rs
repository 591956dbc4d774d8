//! Fitting text to limits that are in tokens, with no tokenizer.
//!
//! No token is less than a byte, so a limit that is kept in bytes is kept in any script.

/// Of 500 tokens, leaving a few for whatever the vendor wraps it in.
pub(super) const APPEND: usize = 480;
/// Of 16,384.
const INSTRUCTIONS: usize = 16_000;
/// Of 8,192.
const HISTORY: usize = 8000;

/// The start of `text` as a session's instructions, the next as its history, and what is left.
pub(super) fn opening(text: &str) -> (&str, &str, &str) {
    let (instructions, rest) = split(text, INSTRUCTIONS);
    let (history, rest) = split(rest, HISTORY);
    (instructions, history, rest)
}

pub(super) fn appends(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let piece;
        (piece, text) = split(text.trim(), APPEND);
        (!piece.is_empty()).then(|| piece.trim_end())
    })
}

/// At most `most` bytes, up to the end of a sentence or else a word if there is one late enough.
fn split(text: &str, most: usize) -> (&str, &str) {
    if text.len() <= most {
        return (text, "");
    }
    let head = &text[..text.floor_char_boundary(most)];
    let after = |ends: &[&str]| {
        let found = ends.iter().filter_map(|end| Some(head.rfind(end)? + end.len()));
        found.max().filter(|at| *at > most / 2)
    };
    let sentence = after(&[". ", "? ", "! ", "\n", "。", "？", "！", "। "]);
    text.split_at(sentence.or_else(|| after(&[" "])).unwrap_or(head.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn appends_are_within_the_budget_in_any_script_and_lose_nothing() {
        for unit in ["It retries twice. ", "再試行します。", "पुनः प्रयास ", "🦀", "x", " \n"]
        {
            let text = unit.repeat(700);
            let pieces: Vec<&str> = appends(&text).collect();
            assert!(pieces.iter().all(|piece| (1..=APPEND).contains(&piece.len())), "{unit}");
            let bare = |text: &str| text.replace(char::is_whitespace, "");
            assert_eq!(bare(&pieces.concat()), bare(&text));
        }
    }

    #[test]
    fn an_append_ends_with_a_sentence_where_it_can() {
        assert!(appends(&"It retries twice. ".repeat(99)).all(|piece| piece.ends_with("twice.")));
    }
}
