//! Values that follow a secret-like name: `name=value`, JSON, headers, flags and prose.

use crate::names::{self, Name};
use crate::value::{self, Link};
use crate::vendor::is_key_char;
use crate::{REPLACEMENT, Span, prefix_len, runs, window};

const SCHEMES: &[&str] = &["bearer", "basic", "token", "digest", "negotiate", "apikey", "bot"];
const QUOTES: &[(&str, &str)] = &[
    ("\\\"", "\\\""),
    ("\"", "\""),
    ("'", "'"),
    ("`", "`"),
    ("**", "**"),
    ("“", "”"),
    ("‘", "’"),
    ("« ", " »"),
    ("«", "»"),
    ("„", "“"),
];
/// How far to look for the end of a value before judging it.
const LOOK_AHEAD: usize = 64;
const LONGEST_QUOTED: usize = 400;

pub(crate) fn find(text: &str, spans: &mut Vec<Span>) {
    let (mut previous, mut covered) = ("", 0);
    for span in runs(text, is_key_char) {
        let word = &text[span.clone()];
        if span.start >= covered
            && let Some(name) = names::in_context(&text[..span.start], word, &text[span.end..])
                .or_else(|| names::classify(word, previous))
            && let Some(secret) = secret_after(text, span, name)
        {
            covered = secret.end;
            spans.push(secret);
        }
        previous = word;
    }
}

fn secret_after(text: &str, word: Span, name: Name) -> Option<Span> {
    let (mut link, mut rest) = link(&text[word.end..], text[word.start..].starts_with('-'))?;
    if name == Name::Authorization
        && let Some(credentials) = after_scheme(rest)
    {
        if link == Link::Colon {
            link = Link::Assignment;
        }
        rest = credentials;
    }
    let (inside, quoted_len) = unquote(rest);
    // A call's argument may be the name of what to fetch, or a prompt.
    if text[word.end..].starts_with('(') && name != Name::Password {
        return None;
    }
    if inside.starts_with(REPLACEMENT) {
        return None;
    }
    if name == Name::Quoted && quoted_len.is_none() && !text[word.clone()].starts_with('B') {
        return None;
    }
    let in_query = text[..word.start].ends_with(['?', '&']);
    let sample = match quoted_len {
        Some(length) => &inside[..length],
        None => bare(window(inside, LOOK_AHEAD), in_query),
    };
    if !value::is_secret(sample, name, link, quoted_len.is_some()) {
        return None;
    }
    let length = quoted_len.unwrap_or_else(|| {
        let length = bare(inside, in_query).len();
        let may_go_on = name == Name::Password && matches!(link, Link::Colon | Link::Verb);
        length + if may_go_on { further_words_len(sample, &inside[length..]) } else { 0 }
    });
    let start = text.len() - inside.len();
    (length > 0).then_some(start..start + length)
}

/// What joins a name to its value, and the text from the value on.
fn link(after_name: &str, is_flag: bool) -> Option<(Link, &str)> {
    // As in `PASSWORD('x')` and `set_password("x")`.
    if let Some(value) = after_name.strip_prefix('(').filter(|it| it.starts_with(['\'', '"'])) {
        return Some((Link::Space, value));
    }
    let closed = after_name.trim_start_matches(['"', '\'', '`', '*', ']', '\\']);
    let rest = skip_blanks(closed);
    if rest.starts_with("::") {
        return None;
    }
    for (sign, link) in [("==", Link::Verb), ("=>", Link::Colon), (":=", Link::Assignment)] {
        if let Some(value) = rest.strip_prefix(sign) {
            return Some((link, skip_blanks(value.trim_start_matches('='))));
        }
    }
    if let Some(value) = rest.strip_prefix('=') {
        let left_empty = rest.len() == closed.len() && value.starts_with(' ');
        return Some((if left_empty { Link::Space } else { Link::Assignment }, skip_blanks(value)));
    }
    if let Some(value) = rest.strip_prefix([':', '：']) {
        return Some(after_colon(value));
    }
    if rest.len() == closed.len() {
        return None;
    }
    let link = if is_flag && closed.len() == after_name.len() { Link::Flag } else { Link::Space };
    Some(after_verb(rest).unwrap_or((link, rest)))
}

fn after_colon(rest: &str) -> (Link, &str) {
    // The bold of "**Password:** value" closes after the colon.
    let rest = skip_blanks(rest.strip_prefix("** ").unwrap_or(rest));
    match rest.strip_prefix("\r\n").or_else(|| rest.strip_prefix('\n')) {
        Some(next_line) => (Link::Space, skip_blanks(next_line)),
        None => (Link::Colon, rest),
    }
}

/// Reads "is", "was set to", "for the admin is now" and the like.
fn after_verb(mut rest: &str) -> Option<(Link, &str)> {
    let mut words_to_skip = if rest.starts_with("for ") { 4 } else { 0 };
    let mut link = None;
    for _ in 0..8 {
        let length = prefix_len(window(rest, 40), |c| !c.is_whitespace() && c != ':');
        let (word, after) = rest.split_at(length);
        match word {
            "is" | "was" => (link, words_to_skip) = (Some(Link::Verb), 0),
            "to" | "as" => (link, words_to_skip) = (Some(Link::Space), 0),
            "now" | "still" | "set" | "changed" | "reset" => {}
            _ if words_to_skip > 0 && !word.ends_with('.') => words_to_skip -= 1,
            _ => break,
        }
        if let Some(value) = after.strip_prefix(':') {
            return Some(after_colon(value));
        }
        rest = skip_blanks(after);
    }
    link.map(|link| (link, rest))
}

fn after_scheme(rest: &str) -> Option<&str> {
    let rest = rest.trim_start_matches(['"', '\'', '`']);
    let (scheme, after) = rest.split_at(window(rest, 12).find(' ')?);
    SCHEMES.iter().any(|known| scheme.eq_ignore_ascii_case(known)).then(|| skip_blanks(after))
}

/// The text after any opening quotes, and the length of the value if they close on this line.
pub(crate) fn unquote(mut rest: &str) -> (&str, Option<usize>) {
    let mut closer = None;
    for _ in 0..3 {
        if let Some((open, close)) = QUOTES.iter().find(|(open, _)| rest.starts_with(open)) {
            rest = &rest[open.len()..];
            closer = Some(*close);
        }
    }
    let length = closer.and_then(|closer| {
        let line = window(rest, LONGEST_QUOTED).lines().next()?;
        line.match_indices(closer).map(|(at, _)| at).find(|&at| !line[..at].ends_with('\\'))
    });
    // A quote with a space after it closes something earlier.
    (rest, length.filter(|_| !rest.starts_with(' ')))
}

/// An unquoted value, without the punctuation of the sentence around it.
pub(crate) fn bare(rest: &str, in_query: bool) -> &str {
    let ends = |c: char| {
        c.is_whitespace()
            || matches!(c, '。' | '，' | '、' | '；' | '！' | '？')
            || (in_query && c == '&')
    };
    let closers = ['.', ',', ';', ':', '?', ')', ']', '}', '"', '\'', '`', '*', '\\'];
    rest[..prefix_len(rest, |c| !ends(c))].trim_end_matches(closers)
}

/// A password that starts with a plain word may be a phrase.
fn further_words_len(first: &str, rest: &str) -> usize {
    let is_plain = |word: &str| !word.is_empty() && word.bytes().all(|b| b.is_ascii_alphabetic());
    let mut length = 0;
    while let Some(next) = rest[length..].strip_prefix(' ') {
        let word = bare(window(next, 40), false);
        if !is_plain(first) || !is_plain(word) || value::is_ordinary(word) {
            break;
        }
        length += 1 + word.len();
    }
    length
}

fn skip_blanks(text: &str) -> &str {
    text.trim_start_matches([' ', '\t', '\u{a0}'])
}
