//! A recognizer's text, less what it only says about the sound.

use crate::Heard;

const BRACKETS: [(char, char); 6] =
    [('[', ']'), ('(', ')'), ('*', '*'), ('♪', '♪'), ('（', '）'), ('【', '】')];
/// Looking further for each bracket that is never closed would take quadratic time.
const LONGEST_DESCRIPTION: usize = 1024;
/// Descriptions that mean there was speech.
const UNCLEAR: [&str; 6] =
    ["inaudible", "unintelligible", "indistinct", "mumbl", "speaking", "unclear"];

pub(super) fn heard_in(text: &str) -> Heard {
    let (mut kept, mut is_unclear, mut rest) = (String::new(), false, text);
    while let Some(first) = rest.chars().next() {
        rest = &rest[first.len_utf8()..];
        // One that touches a word, as in `main()`, is part of it.
        let stands_alone = !kept.ends_with(char::is_alphanumeric);
        let closer = BRACKETS.iter().find(|(opener, _)| *opener == first && stands_alone);
        let near = &rest[..rest.floor_char_boundary(LONGEST_DESCRIPTION)];
        let end = closer.and_then(|(_, closer)| Some((near.find(*closer)?, closer.len_utf8())));
        match end.map(|(at, width)| (&rest[..at], &rest[at + width..])) {
            Some((description, after)) => {
                is_unclear |= UNCLEAR.iter().any(|it| description.to_lowercase().contains(it));
                rest = after;
            }
            None => kept.push(if first.is_control() { ' ' } else { first }),
        }
    }
    let words = kept.split_whitespace().collect::<Vec<_>>().join(" ");
    match (words.contains(char::is_alphanumeric), is_unclear) {
        (true, false) => Heard::Words(words),
        (true, true) => Heard::Words(format!("{words} [unclear]")),
        (false, true) => Heard::Unclear,
        (false, false) => Heard::Noise,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_description_of_a_sound_is_not_words() {
        for text in ["", " ...", "[BLANK_AUDIO]", "(keyboard clicking).", "*sigh* ♪ la la ♪", "♪"]
        {
            assert_eq!(heard_in(text), Heard::Noise, "{text}");
        }
        assert_eq!(heard_in("[INAUDIBLE]"), Heard::Unclear);
    }

    #[test]
    fn words_stay_and_a_gap_in_them_shows() {
        for (text, words) in [
            (" (coughs) Yes,\nplease. [door]", "Yes, please."),
            ("Call main() on 2 * 3 \u{1b}[2J", "Call main() on 2 * 3 [2J"),
            ("Yes (mumbles)", "Yes [unclear]"),
        ] {
            assert_eq!(heard_in(text), Heard::Words(words.into()));
        }
    }

    /// At this size a quadratic step would stall the run.
    #[test]
    fn brackets_that_never_close_are_no_words() {
        assert!(matches!(heard_in(&"（".repeat(50_000)), Heard::Noise));
    }
}
