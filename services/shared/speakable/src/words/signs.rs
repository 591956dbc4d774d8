//! Single characters whose meaning depends on what is around them.

use super::characters::is_word_char;
use super::cursor::Cursor;
use super::speech::Speech;
use super::{digits, starts_with_digit, units};
use crate::{is_among, split_while};

/// Reads `sign`, which `after` follows. `None` leaves it to be said by its name.
pub(super) fn read<'a>(
    at: &Cursor<'a>,
    sign: char,
    after: &'a str,
    speech: &mut Speech,
) -> Option<&'a str> {
    let alone = at.before.is_empty() && after.is_empty();
    let (left, right) =
        if alone { (at.neighbours.previous, at.neighbours.next) } else { (at.before, after) };
    let between = !left.is_empty() && !right.is_empty();
    let joined = at.before.ends_with(is_word_char);
    let between_digits = left.ends_with(|c: char| c.is_ascii_digit()) && starts_with_digit(right);
    let words = match sign {
        '-' | '–' | '‐' | '‑' => return Some(read_dash(at, after, speech)),
        '.' => return Some(read_dot(at, after, speech)),
        '<' => return read_angle(at, after, speech),
        '(' | '[' => return Some(read_opener(at, sign, after, speech)),
        '\'' | '’' if joined && after.starts_with(char::is_alphabetic) => {
            let (ending, rest) = split_while(after, char::is_alphabetic);
            speech.append("'");
            speech.append(ending);
            return Some(rest);
        }
        '_' if !joined && after.starts_with('_') => {
            speech.word("dunder");
            return Some(&after[1..]);
        }
        '_' if alone => return None,
        '*' if after.starts_with('*') => {
            let is_power = (joined && after[1..].starts_with(is_word_char))
                || (at.rest == "**"
                    && is_operand(at.neighbours.previous)
                    && is_operand(at.neighbours.next));
            speech.word(if is_power { "to the power of" } else { "star star" });
            return Some(&after[1..]);
        }
        '*' if between
            && !left.ends_with(['/', '.', '_', '-', ':'])
            && !right.starts_with(['/', '.', '_', '-'])
            && !is_among(left, "select import") =>
        {
            "times"
        }
        '/' => {
            return read_slash(at, after, alone && is_operand(left) && is_operand(right), speech);
        }
        '^' if between && starts_with_digit(right.trim_start_matches('-')) && (joined || alone) => {
            "to the power of"
        }
        '^' if alone && is_operand(left) && is_operand(right) => "x or",
        '%' if alone
            && is_operand(left)
            && is_operand(right)
            && (starts_with_digit(right) || !starts_with_digit(left)) =>
        {
            "mod"
        }
        '&' if !joined && after.starts_with(char::is_alphabetic) => "ref",
        '&' => "and",
        '!' if !joined && is_not_a_condition(after) => return None,
        '!' if !joined && !after.is_empty() => "not",
        '~' if between_digits && !alone => "to",
        '~' if !joined && starts_amount(right) => "about",
        '#' if starts_with_digit(after) => {
            if is_among(speech.last_word(), "number") {
                ""
            } else {
                "number"
            }
        }
        '#' if matches!(speech.last_word(), "C" | "F" | "c") && joined => "sharp",
        ':' if between_digits => "to",
        '×' if between_digits && !alone => "by",
        '→' if left.is_empty() && alone && speech.last_word().is_empty() => "",
        ',' | ';' | '—' | '―' | '…' | '•' | '·' => {
            speech.pause();
            ""
        }
        ')' => {
            speech.close(')');
            ""
        }
        '_' | ':' | '!' | '?' | '"' | '\'' | '`' | ']' | '{' | '}' => "",
        _ if speech.ends_in_number() => units::currency(sign)?.1,
        _ => return None,
    };
    speech.word(words);
    Some(after)
}

/// What follows the `!` of an ignore pattern, a CSS priority or a merge request.
fn is_not_a_condition(text: &str) -> bool {
    const EXTENSIONS: &str =
        "log txt md json yml yaml toml lock env js ts py rs go sh css html example";
    text.contains(['/', '*'])
        || text.starts_with(|c: char| c == '.' || c.is_ascii_digit())
        || text == "important"
        || text.rsplit_once('.').is_some_and(|(_, ending)| is_among(ending, EXTENSIONS))
}

fn starts_amount(text: &str) -> bool {
    starts_with_digit(
        text.strip_prefix(|c| c == '.' || units::currency(c).is_some()).unwrap_or(text),
    )
}

/// A number or a one-letter variable.
fn is_operand(token: &str) -> bool {
    starts_amount(token) || matches!(token.as_bytes(), [b'a'..=b'z' | b'N'])
}

fn read_dash<'a>(at: &Cursor, after: &'a str, speech: &mut Speech) -> &'a str {
    let (previous, next) = (at.neighbours.previous, at.neighbours.next);
    let joined =
        at.before.ends_with(|c| is_word_char(c) || matches!(c, '%' | ')' | ']' | '+' | '#'));
    if let Some(rest) = after.strip_prefix('-') {
        match (joined, rest.is_empty()) {
            (true, true) => speech.word("minus minus"),
            (false, false) => speech.word("dash dash"),
            _ => speech.pause(),
        }
        return rest;
    }
    if at.before.is_empty() && after.is_empty() {
        let rises = matches!((digits(previous).0.parse::<u64>(), digits(next).0.parse::<u64>()), (Ok(a), Ok(b)) if a < b);
        if rises {
            speech.word("to");
        } else if (is_operand(previous) && is_operand(next))
            || (next == "1" && !previous.is_empty())
        {
            speech.word("minus");
        } else {
            speech.pause();
        }
    } else if !joined {
        let is_negative = starts_amount(after) && !is_among(previous, "kill head tail log");
        speech.word(if is_negative || previous == "=" || at.before.ends_with('=') {
            "minus"
        } else {
            "dash"
        });
    } else if at.shape.hyphens <= 1
        && starts_amount(after)
        && starts_amount(at.before.trim_start_matches(['~', 'v', '+']))
    {
        speech.word("to");
    } else if at.shape.hyphens == 1
        && at.before.len() == 1
        && is_operand(at.before)
        && is_operand(after)
    {
        speech.word("minus");
    } else if at.shape.hyphens <= 1 && [at.before, after].iter().all(|word| is_plain(word)) {
        speech.hyphen();
    }
    after
}

fn is_plain(word: &str) -> bool {
    (1..40).contains(&word.len()) && word.chars().all(char::is_alphabetic)
}

fn read_dot<'a>(at: &Cursor, after: &'a str, speech: &mut Speech) -> &'a str {
    let follows_digit = at.before.ends_with(|c: char| c.is_ascii_digit());
    if let Some(rest) = after.strip_prefix('.') {
        speech.word(if follows_digit && !rest.starts_with('/') { "to" } else { "dot dot" });
        return rest;
    }
    let is_decimal =
        starts_with_digit(after) && (follows_digit || !at.before.ends_with(is_word_char));
    speech.word(if is_decimal || (follows_digit && after == "x") { "point" } else { "dot" });
    if is_decimal && !follows_digit {
        let (decimals, rest) = digits(after);
        speech.spell(decimals);
        return rest;
    }
    after
}

/// `Vec<String>` and `<name>`, as against `a<b`.
fn read_angle<'a>(at: &Cursor, after: &'a str, speech: &mut Speech) -> Option<&'a str> {
    let opens_type = after.starts_with(|c: char| c.is_alphabetic() || "&('[_?/>".contains(c));
    let joined = at.before.ends_with(|c: char| c.is_alphanumeric() || c == ':');
    let name = speech.last_word();
    let is_type_name = name.len() > 1
        && (name.starts_with(char::is_uppercase) || is_among(name, "map pair tuple"));
    if !opens_type || !(at.shape.closes_angle || is_type_name || !joined) {
        return None;
    }
    speech.generics += 1;
    if joined {
        speech.word("of");
    }
    Some(after)
}

fn read_opener<'a>(at: &Cursor, opener: char, after: &'a str, speech: &mut Speech) -> &'a str {
    let joined = at.before.ends_with(|c| is_word_char(c) || matches!(c, '!' | '>'));
    if opener == '[' {
        if after.starts_with('^') {
            return after.split_once(']').map_or("", |(_, rest)| rest);
        }
        if joined && !after.starts_with(|c: char| c == ']' || c.is_uppercase()) {
            speech.word(if after.is_empty() { "array" } else { "at" });
        }
        return after;
    }
    speech.open_call();
    if joined && after == "s" {
        speech.append("s");
        return "";
    }
    if joined && !after.is_empty() && !after.starts_with(')') {
        speech.word("of");
    }
    after
}

fn read_slash<'a>(
    at: &Cursor,
    after: &'a str,
    divides: bool,
    speech: &mut Speech,
) -> Option<&'a str> {
    let is_rate = at.shape.slashes == 1
        && !at.before.is_empty()
        && (after == "s" || starts_amount(at.before) || starts_amount(at.neighbours.previous));
    if let Some(unit) = units::per(after).filter(|_| is_rate) {
        speech.words(&["per", unit]);
        return Some("");
    }
    if is_rate && at.before.starts_with(|c| units::currency(c).is_some()) && is_plain(after) {
        speech.word("per");
        return Some(after);
    }
    if divides {
        speech.word("divided by");
    }
    let is_silent = at.before == "HTTP" || (after.is_empty() && at.before.ends_with(is_word_char));
    (divides || is_silent).then_some(after)
}
