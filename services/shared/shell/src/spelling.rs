//! A command, a path or a value as words, with every mark named, so that no two sound alike.

use vox_redact::Redactor;

use crate::letters::{MARKS, SHORTHAND, in_letters, letter, mark, runs};

/// In bytes. More than this cannot be followed by ear.
const LONGEST: usize = 200;
/// A longer run of letters is no word that a listener can follow.
const LONGEST_WORD: usize = 20;
/// Words of the spelling itself, beside the names of marks.
const RESERVED: &str = "dash capital uppercase then word";

/// `None` for text that is empty or over 200 bytes, or that has a secret, a control character, a
/// character beyond ASCII or a run of more than 20 letters.
pub fn spelled(text: &str, redactor: &Redactor) -> Option<String> {
    if text.is_empty() || text.len() > LONGEST || !text.is_ascii() || redactor.finds_secret_in(text)
    {
        return None;
    }
    let (mut words, mut previous) = (Vec::new(), None);
    for written in text.split(' ') {
        if previous.is_some_and(|previous| names_space(previous, written)) {
            words.push("space".into());
        }
        argument(written, &mut words)?;
        previous = Some(written);
    }
    Some(words.join(" "))
}

/// A space goes unsaid only between plain words: `rm -r / tmp` must not sound like `rm -r /tmp`.
fn names_space(left: &str, right: &str) -> bool {
    let starts_word = right.bytes().take(2).filter(u8::is_ascii_alphabetic).count() == 2;
    let is_plain = right.starts_with('-') || (starts_word && !is_short_options(left));
    !left.ends_with(|c: char| c.is_ascii_alphabetic()) || !is_plain
}

fn is_short_options(written: &str) -> bool {
    written.starts_with('-') && !written.starts_with("--")
}

fn argument(written: &str, words: &mut Vec<String>) -> Option<()> {
    let mut rest = written.trim_start_matches('-');
    words.extend(vec!["dash".to_owned(); written.len() - rest.len()]);
    // Each letter of a short option means something, and so does its case.
    let mut is_options = is_short_options(written);
    while let Some(first) = rest.chars().next() {
        let length = rest.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(rest.len());
        if length == 0 {
            words.push(mark(first)?.into());
        }
        for (index, part) in runs(&rest[..length]).enumerate() {
            words.extend((index > 0).then(|| "then".into()));
            if part.len() > LONGEST_WORD {
                return None;
            } else if crate::parse::is_number(part) && part.len() <= 4 && !part.starts_with('0') {
                words.push(part.into());
            } else if is_options || part.len() == 1 || crate::parse::is_number(part) {
                words.extend(part.chars().map(letter));
            } else {
                words.push(word(part));
            }
        }
        (rest, is_options) = (&rest[length.max(1)..], false);
    }
    Some(())
}

fn word(written: &str) -> String {
    let lower = written.to_ascii_lowercase();
    let case = match written.bytes().filter(u8::is_ascii_uppercase).count() {
        0 => "",
        1 => "capital ",
        _ => "uppercase ",
    };
    // The name of a mark would pass for that mark.
    let is_reserved = crate::has(RESERVED, &lower)
        || MARKS.iter().any(|(_, name)| name.split(' ').next() == Some(&lower));
    if crate::has(SHORTHAND, &lower) {
        return format!("{case}word {}", in_letters(&lower));
    }
    format!("{case}{}{lower}", if is_reserved { "word " } else { "" })
}
