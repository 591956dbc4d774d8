//! Sentences in other languages. Their symbols stay symbols, for the voice to read in its own way.

use super::numbers::LONGEST_AMOUNT;
use super::{characters, identifiers, places, starts_with_digit};
use crate::split_while;

/// Stand-ins for what the phonemizer would leak or skip.
#[rustfmt::skip]
const SIGNS: &[(&str, &str)] = &[
    ("!==", "≠"), ("!=", "≠"), ("===", "="), ("==", "="), ("<=", "≤"), (">=", "≥"), ("->", "→"),
    ("=>", "⇒"), ("&&", "∧"), ("||", "∨"), ("&", "＆"),
];

pub(super) fn say(sentence: &str) -> String {
    let mut said = String::with_capacity(sentence.len());
    let mut rest = sentence;
    while !rest.is_empty() {
        let (native, after) = split_while(rest, |c| !c.is_ascii_graphic());
        let is_silent = |c| characters::is_drawing(c) && characters::name(c).is_none();
        said.extend(native.chars().map(|c| if is_silent(c) { ' ' } else { c }));
        let (ascii, after) = split_while(after, |c| c.is_ascii_graphic());
        match ascii.split_once("://") {
            Some((_, address)) => {
                let (address, marks) =
                    address.split_at(address.trim_end_matches(['.', ',', '?', '!']).len());
                push_ascii(places::host(address), &mut said);
                said.push_str(marks);
            }
            None => push_ascii(ascii, &mut said),
        }
        rest = after;
    }
    said.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn push_ascii(mut rest: &str, said: &mut String) {
    let is_generic = rest.contains('<') && rest.contains('>');
    while let Some(c) = rest.chars().next() {
        let (word, after_word) = split_while(rest, |c| c.is_ascii_alphanumeric());
        if let Some(after) = identifiers::strip_uuid(rest) {
            said.push_str("UUID");
            rest = after;
        } else if !word.is_empty() {
            push_word(word, said);
            rest = after_word;
        } else if let Some((sign, stand_in)) = SIGNS.iter().find(|(sign, _)| rest.starts_with(sign))
        {
            said.push_str(stand_in);
            rest = &rest[sign.len()..];
        } else {
            rest = &rest[1..];
            let word_follows = rest.starts_with(|c: char| c.is_ascii_alphanumeric());
            let joined = said.ends_with(char::is_alphanumeric);
            let between_digits =
                said.ends_with(|c: char| c.is_ascii_digit()) && starts_with_digit(rest);
            said.push(match c {
                '<' if !is_generic => '＜',
                '>' if !is_generic => '＞',
                '/' if between_digits => '／',
                '*' if joined && word_follows => '×',
                '!' if word_follows && !joined => '¬',
                '~' if starts_with_digit(rest) => '～',
                '#' if said.ends_with(['C', 'F']) => '#',
                '.' | ':' if word_follows && !between_digits => ' ',
                '<' | '>' | '/' | '\\' | '_' | '*' | '#' | '~' | '`' | '|' | '[' | ']' | '{'
                | '}' => ' ',
                _ => c,
            });
        }
    }
}

fn push_word(word: &str, said: &mut String) {
    let spaced = |text: &str| text.chars().map(String::from).collect::<Vec<_>>().join(" ");
    if let Some(prefix) = identifiers::hash_prefix(word) {
        return said.push_str(&spaced(prefix));
    }
    if starts_with_digit(word) && word.len() <= LONGEST_AMOUNT {
        return said.push_str(word);
    }
    let parts = identifiers::parts(word).into_iter().map(|part| {
        if starts_with_digit(part) && part.len() > LONGEST_AMOUNT {
            spaced(part)
        } else {
            part.to_owned()
        }
    });
    said.push_str(&parts.collect::<Vec<_>>().join(" "));
}
