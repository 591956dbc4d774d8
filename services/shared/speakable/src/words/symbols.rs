//! The names of operators and signs.

use super::characters::{is_word_char, name};
use super::cursor::Cursor;
use super::signs;
use super::speech::Speech;
use crate::split_while;

/// Longest first where one starts another.
#[rustfmt::skip]
const OPERATORS: &[(&str, &str)] = &[
    ("!==", "is strictly not equal to"), ("===", "strictly equals"), ("!=", "is not equal to"),
    ("==", "equals"), ("<=>", "compared with"), ("<->", "to and from"),
    ("<=", "less than or equal to"), (">=", "greater than or equal to"),
    ("<<", "shift left"), (">>", "shift right"), ("&&", "and"), ("||", "or"), ("|>", "pipe"),
    ("-->", "to"), ("->", "to"), ("<-", "from"), ("=>", "arrow"), ("~=", "is about"),
    ("=~", "matches"), (":=", "equals"), ("+=", "plus equals"), ("-=", "minus equals"),
    ("*=", "times equals"), ("/=", "divide equals"), ("%=", "mod equals"), ("|=", "or equals"),
    ("&=", "and equals"), ("++", "plus plus"), ("+/-", "plus or minus"), ("..=", "through"),
    ("??", "or else"), ("?.", "dot"), ("::", ""), ("°C", "degrees Celsius"),
    ("°F", "degrees Fahrenheit"),
];

/// Reads the symbol at the cursor. Always moves on.
pub(super) fn read<'a>(at: &Cursor<'a>, speech: &mut Speech) -> &'a str {
    let mut chars = at.rest.chars();
    let Some(symbol) = chars.next() else { return "" };
    let (run, after_run) = split_while(at.rest, |c| c == symbol);
    if symbol == '>' && speech.generics > 0 && !at.before.is_empty() {
        speech.generics = speech.generics.saturating_sub(run.len());
        return after_run;
    }
    if is_decoration(at, run, after_run) {
        speech.pause();
        return after_run;
    }
    if let Some(rest) = at.rest.strip_prefix("<>")
        && (at.before.is_empty() || rest.starts_with(|c| is_word_char(c) || c == '\''))
    {
        speech.word("is not equal to");
        return rest;
    }
    let negative_follows = at.rest.strip_prefix("<-").is_some_and(super::starts_with_digit);
    for (operator, words) in OPERATORS.iter().filter(|_| !negative_follows) {
        if let Some(rest) = at.rest.strip_prefix(operator) {
            let ends_signature = *operator == "->" && at.neighbours.previous.ends_with('(');
            speech.word(if ends_signature { "returns" } else { words });
            return rest;
        }
    }
    signs::read(at, symbol, chars.as_str(), speech).unwrap_or_else(|| {
        speech.word(name(symbol).unwrap_or_default());
        chars.as_str()
    })
}

/// A rule, an underline or an ellipsis.
fn is_decoration(at: &Cursor, run: &str, after: &str) -> bool {
    let at_an_edge = at.before.is_empty()
        && after.is_empty()
        && (at.neighbours.previous.is_empty() || at.neighbours.next.is_empty());
    run.chars().nth(2).is_some() && (run != "===" || at_an_edge)
}
