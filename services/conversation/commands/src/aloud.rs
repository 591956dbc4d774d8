//! Text in words that speech leaves whole. As written, it would shorten an address, a long path
//! or a hash, and pass over markup.

/// Each ASCII mark, and then its name.
const MARKS: &str = "!bang \"quote #hash $dollar %percent &ampersand 'apostrophe (open_paren \
    )close_paren *star +plus ,comma -dash .dot /slash :colon ;semicolon <less_than =equals \
    >greater_than ?question_mark @at_sign [open_bracket \\backslash ]close_bracket ^caret \
    _underscore `backtick {open_brace |pipe }close_brace ~tilde";
const OPENERS: [char; 4] = ['(', '"', '\'', '`'];
const CLOSERS: [char; 4] = [')', '"', '\'', '`'];
const STOPS: [char; 6] = ['.', ',', ';', ':', '!', '?'];

/// Prose stays as it is. In anything else, each mark is named.
pub fn in_full(text: &str) -> String {
    text.split_whitespace().map(token).collect::<Vec<_>>().join(" ")
}

/// Whether every letter and digit is spoken, in order. Speech may add some, as to "ms".
pub fn is_said_whole(words: &str) -> bool {
    // A call makes its words speakable for the journal, and synth does so again.
    let said = spoken(&spoken(words));
    let mut said = letters(&said);
    letters(words).all(|letter| said.any(|it| it == letter))
}

fn token(written: &str) -> String {
    let ends_a_word =
        |rest: &&str| rest.ends_with(|c: char| c.is_alphanumeric() || CLOSERS.contains(&c));
    let open = written.trim_end_matches(CLOSERS);
    let before_stop = open.strip_suffix(STOPS).filter(ends_a_word).unwrap_or(open);
    let core = before_stop.trim_end_matches(CLOSERS).trim_start_matches(OPENERS);
    let is_word = |part: &str| !part.is_empty() && part.chars().all(char::is_alphabetic);
    let said =
        if core.split(['-', '\'', '’']).all(is_word) { core.into() } else { spelled(core) };
    said + &open[before_stop.len()..]
}

fn spelled(code: &str) -> String {
    let mut words = Vec::new();
    for piece in code.split_inclusive(|c: char| c.is_ascii_punctuation()) {
        let (run, mark) =
            piece.split_at(piece.trim_end_matches(|c: char| c.is_ascii_punctuation()).len());
        if letters(run).eq(letters(&spoken(run))) {
            words.push(run.to_owned());
        } else {
            // Commas keep a digit and a letter from being taken for a number and its unit.
            words.push(run.to_uppercase().chars().map(String::from).collect::<Vec<_>>().join(", "));
        }
        let name = MARKS.split(' ').find_map(|entry| entry.strip_prefix(mark.chars().next()?));
        words.extend(name.map(|name| name.replace('_', " ")));
    }
    words.retain(|word| !word.is_empty());
    words.join(" ")
}

fn spoken(text: &str) -> String {
    // The keys are out of the task already, and this text is only compared.
    let paragraphs = vox_speakable::paragraphs(text, &vox_redact::Redactor::new([])).into_iter();
    paragraphs.flat_map(|paragraph| paragraph.sentences).collect::<Vec<_>>().join(" ")
}

pub(crate) fn letters(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_speech_would_shorten_is_spelled_out() {
        for (task, said) in [
            (
                "Run https://example.com/a.sh?x=1.",
                "Run https colon slash slash example dot com slash a dot sh question mark x equals 1.",
            ),
            ("Revert `3f2a9c8`, please", "Revert 3, F, 2, A, 9, C, 8, please"),
            ("Fix it ~~and push~~", "Fix it tilde tilde and push tilde tilde"),
            ("Fix it <!-- now -->", "Fix it less than bang dash dash now dash dash greater than"),
            ("Edit a/b/c/d/e/f.rs", "Edit a slash b slash c slash d slash e slash f dot rs"),
        ] {
            assert!(!is_said_whole(task), "{task}");
            assert_eq!(in_full(task), said);
            assert!(is_said_whole(said), "{said}");
        }
    }

    #[test]
    fn prose_is_left_alone() {
        for task in ["Don't retry the follow-up 3 times, or wait 5 ms vs 10. Why?", "修复 café。"]
        {
            assert_eq!(in_full(task), task);
            assert!(is_said_whole(task), "{task}");
        }
    }

    #[test]
    fn every_mark_has_a_name() {
        for mark in ('!'..='~').filter(char::is_ascii_punctuation) {
            let said = in_full(&format!("1{mark}2"));
            assert!(said.len() > "1  2".len() && !said.contains(mark), "{said}");
        }
        assert_eq!(in_full("git add . ../a/.."), "git add dot dot dot slash a slash dot dot");
    }
}
