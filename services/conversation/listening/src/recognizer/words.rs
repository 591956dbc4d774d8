//! A recognizer's text, less what it only says about the sound.

use crate::Heard;

const BRACKETS: [(char, char); 6] =
    [('[', ']'), ('(', ')'), ('*', '*'), ('♪', '♪'), ('（', '）'), ('【', '】')];
/// Looking further for each bracket that is never closed would take quadratic time.
const LONGEST_DESCRIPTION: usize = 1024;
/// Descriptions that mean there was speech.
const UNCLEAR: [&str; 6] =
    ["inaudible", "unintelligible", "indistinct", "mumbl", "speaking", "unclear"];
/// Beside other words, brackets with one of these hold something that was said: "Yes (but not now)".
const HEDGES: [&str; 11] =
    ["not", "no", "don't", "never", "but", "only", "if", "unless", "except", "wait", "cancel"];

pub(super) fn heard_in(text: &str) -> Heard {
    let (mut kept, mut is_unclear, mut rest) = (String::new(), false, text);
    let mut is_hedged = false;
    while let Some(first) = rest.chars().next() {
        rest = &rest[first.len_utf8()..];
        // One that touches a word, as in `main()`, is part of it.
        let stands_alone = !kept.ends_with(char::is_alphanumeric);
        let closer = BRACKETS.iter().find(|(opener, _)| *opener == first && stands_alone);
        let near = &rest[..rest.floor_char_boundary(LONGEST_DESCRIPTION)];
        let end = closer.and_then(|(_, closer)| Some((near.find(*closer)?, closer.len_utf8())));
        match end.map(|(at, width)| (&rest[..at], &rest[at + width..])) {
            Some((description, after)) => {
                let description = description.to_lowercase().replace('’', "'");
                is_unclear |= UNCLEAR.iter().any(|it| description.contains(it));
                is_hedged |= (description.split(|c: char| !c.is_alphanumeric() && c != '\''))
                    .any(|word| HEDGES.contains(&word));
                rest = after;
            }
            None => kept.push(first),
        }
    }
    let said = if is_hedged { text } else { &kept }.replace(char::is_control, " ");
    let words = said.split_whitespace().collect::<Vec<_>>().join(" ");
    match (kept.contains(char::is_alphanumeric), is_unclear) {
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
        assert_eq!(heard_in("[no speech]"), Heard::Noise);
        assert_eq!(heard_in("[INAUDIBLE]"), Heard::Unclear);
    }

    #[test]
    fn words_stay_and_a_gap_in_them_shows() {
        for (text, words) in [
            (" (coughs) Yes,\nplease. [door]", "Yes, please."),
            ("Call main() on 2 * 3 \u{1b}[2J", "Call main() on 2 * 3 [2J"),
            ("Yes (mumbles)", "Yes [unclear]"),
            ("Yes (but not to main).", "Yes (but not to main)."),
            ("*Don’t* do it.", "*Don’t* do it."),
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
