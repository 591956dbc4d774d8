//! Cuts text into runs of letters, and names its single letters and marks.

/// Speech would put a longer word in the place of each.
pub(crate) const SHORTHAND: &str = "ns ms sec secs min mins hr hrs kb mb gb px km cm mm kg fps rps qps kbps vs \
    approx etc cf";

pub(crate) const MARKS: [(char, &str); 35] = [
    // Unlike a dash, it does not begin an option.
    ('-', "hyphen"),
    ('.', "dot"),
    ('/', "slash"),
    ('_', "underscore"),
    ('~', "tilde"),
    ('=', "equals"),
    (',', "comma"),
    ('+', "plus"),
    (':', "colon"),
    (';', "semicolon"),
    ('@', "at sign"),
    ('|', "pipe"),
    ('&', "ampersand"),
    ('<', "less than"),
    ('>', "greater than"),
    ('$', "dollar"),
    ('`', "backtick"),
    ('\\', "backslash"),
    ('"', "quote"),
    ('\'', "apostrophe"),
    ('(', "left paren"),
    (')', "right paren"),
    ('[', "left bracket"),
    (']', "right bracket"),
    ('{', "left brace"),
    ('}', "right brace"),
    ('*', "star"),
    ('?', "question mark"),
    ('!', "exclamation mark"),
    ('#', "hash"),
    ('%', "percent"),
    ('^', "caret"),
    (' ', "space"),
    ('\t', "tab"),
    ('\n', "newline"),
];

pub(crate) fn in_letters(word: &str) -> String {
    word.to_ascii_uppercase().chars().map(String::from).collect::<Vec<_>>().join(" ")
}

pub(crate) fn letter(letter: char) -> String {
    let case = if letter.is_ascii_uppercase() { "capital " } else { "" };
    format!("{case}{}", letter.to_ascii_uppercase())
}

pub(crate) fn mark(mark: char) -> Option<&'static str> {
    MARKS.iter().find(|(known, _)| *known == mark).map(|(_, name)| *name)
}

/// Cuts ASCII letters and digits into numbers, and words in lower case, capitals or title case.
pub(crate) fn runs(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let bytes = text.as_bytes();
        let span = |from: usize, keep: fn(&u8) -> bool| {
            from + bytes[from..].iter().take_while(|byte| keep(byte)).count()
        };
        let length = match (bytes.first()?, span(0, u8::is_ascii_uppercase)) {
            (b'0'..=b'9', _) => span(0, u8::is_ascii_digit),
            (_, 0 | 1) => span(1, u8::is_ascii_lowercase),
            (_, capitals) if bytes.get(capitals).is_some_and(u8::is_ascii_lowercase) => {
                capitals - 1
            }
            (_, capitals) => capitals,
        };
        let (run, rest) = text.split_at(length);
        text = rest;
        Some(run)
    })
}
