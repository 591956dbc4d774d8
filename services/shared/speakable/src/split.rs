//! Finds where sentences end. Unicode's own rules do not end one before a lower-case word, which
//! is how a sentence about a command starts.

mod abbreviations;

use std::ops::Range;

use crate::question::ends_in_greek;
use crate::{is_among, split_while};

/// Ends that need no space after them.
const OTHER_ENDS: &str = "。！？｡।॥؟۔።፧։။។";
const CLOSERS: &str = "\"')]”’»」』）】";
const NEVER_END: &str =
    "e.g i.e eg ie vs cf mr mrs dr prof approx incl excl esp viz resp a.k.a w.r.t z.b";
const BEFORE_NUMBER: &str =
    "fig p pp v ver vol ch sec eq ca jan feb mar apr jun jul aug sep sept oct nov dec";
const MAY_END: &str = "etc inc ltd corp jr sr al a.m p.m u.s u.k ph.d т.е т.д т.п";
pub(crate) const MACROS: &str = "println eprintln format panic vec assert assert_eq todo unreachable \
    unimplemented dbg writeln matches macro_rules";
const LEAD_INS: &str = "a an the and or but of to in on at for with by from is are that as";
/// A line of this length was probably broken only to fit.
const WRAPPED: Range<usize> = 60..101;

/// `language` is `None` for English.
pub(crate) fn sentences<'a>(text: &'a str, language: Option<&str>) -> Vec<&'a str> {
    let mut sentences = Vec::new();
    let (mut start, mut line_start, mut at) = (0, 0, 0);
    while let Some(found) = text[at..].find(|c| c == '\n' || c == ';' || is_end_mark(c)) {
        let mark_at = at + found;
        let before = &text[start..mark_at];
        let ends = if text[mark_at..].starts_with('\n') {
            let line = &text[line_start.min(mark_at)..mark_at];
            at = text.len() - text[mark_at..].trim_start().len();
            line_start = at;
            line_stands_alone(line, &text[at..])
        } else if let Some(rest) = text[mark_at..].strip_prefix(';') {
            at = mark_at + 1;
            rest.starts_with(char::is_whitespace) && ends_in_greek(before)
        } else {
            let (marks, rest) = split_while(&text[mark_at..], is_end_mark);
            let (closers, rest) = split_while(rest, |c| CLOSERS.contains(c));
            at = text.len() - rest.len();
            marks.contains(|c| OTHER_ENDS.contains(c))
                || (marks != "." && before.ends_with(is_cjk) && rest.starts_with(is_cjk))
                || (rest.starts_with(char::is_whitespace)
                    && marks_end(before, marks, !closers.is_empty(), rest.trim_start(), language))
        };
        if ends {
            sentences.push(&text[start..at]);
            start = at;
        }
    }
    sentences.push(&text[start..]);
    sentences
}

fn is_end_mark(c: char) -> bool {
    matches!(c, '.' | '!' | '?' | '…') || (!c.is_ascii() && OTHER_ENDS.contains(c))
}

fn is_cjk(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{9fff}')
}

fn marks_end(
    before: &str,
    marks: &str,
    enclosed: bool,
    next: &str,
    language: Option<&str>,
) -> bool {
    let mut words = before.rsplit(char::is_whitespace);
    let word = words.next().unwrap_or_default().trim_start_matches(['(', '"', '[']);
    let previous = words.next().unwrap_or_default();
    let lower_next = next.starts_with(char::is_lowercase);
    if enclosed && lower_next {
        return false;
    }
    match marks {
        "." if abbreviations::continues(previous, word, next, language) => false,
        "." if is_among(word, NEVER_END) || matches!(word, "Ms" | "St") => false,
        "." if is_among(word, BEFORE_NUMBER) || (word == "No" && before.trim_start() != word) => {
            !next.starts_with(|c: char| c.is_ascii_digit())
        }
        "." if is_among(word, MAY_END) => next.starts_with(char::is_uppercase),
        "." => lower_next || !is_initial(word, previous, next),
        "!" if is_among(word, MACROS) => !lower_next,
        "?" | "!" if language.is_some() => true,
        // A mark with a space before it is an operator, or French.
        _ if word.is_empty() || marks.contains(['.', '…']) => {
            next.starts_with(char::is_uppercase)
        }
        _ => true,
    }
}

/// Tells "by J. Doe" from "plan B. Then".
fn is_initial(word: &str, previous: &str, next: &str) -> bool {
    let is_letter = |word: &str| matches!(word.as_bytes(), [b'A'..=b'Z'] | [b'A'..=b'Z', b'.']);
    let next_word = next.split(char::is_whitespace).next().unwrap_or_default();
    is_letter(word)
        && (is_letter(previous)
            || (is_letter(next_word) && next_word.ends_with('.'))
            || is_among(previous, "by ask thanks dr. mr. ms."))
}

/// Tells a line of a report from prose that was wrapped.
fn line_stands_alone(line: &str, next: &str) -> bool {
    let line = line.trim_end();
    let last_word = line.rsplit(' ').next().unwrap_or_default();
    let starts_afresh = next.starts_with(|c: char| !c.is_lowercase());
    let both_labelled = || {
        line.contains(": ")
            && next.split(char::is_whitespace).next().is_some_and(|w| w.ends_with(':'))
    };
    next.starts_with(['•', '—'])
        || (!WRAPPED.contains(&line.len())
            && !line.ends_with(',')
            && !is_among(last_word, LEAD_INS)
            && (starts_afresh || both_labelled()))
}
