//! Amounts, versions and fractions. Plain numbers stay as digits, which every voice can read.

use super::cursor::Cursor;
use super::speech::Speech;
use super::{digits, starts_with_digit, units};
use crate::{is_among, split_while};

/// Longer numbers are no longer amounts, and the phonemizer drops the longest.
pub(super) const LONGEST_AMOUNT: usize = 15;
const COUNTED: &str = "step part page attempt try retry passed passing phase tests progress score";
const LONGEST_SPELLED: usize = 40;

pub(super) fn read<'a>(at: &Cursor<'a>, speech: &mut Speech) -> Option<&'a str> {
    if let Some(version) = at.rest.strip_prefix(['v', 'V']).filter(|rest| starts_with_digit(rest))
        && !digits(version).1.starts_with(char::is_alphabetic)
    {
        if !speech.last_word().eq_ignore_ascii_case("version") {
            speech.word("version");
        }
        return Some(read_dotted(version, speech));
    }
    if let Some(rest) = read_money(at, speech) {
        return Some(rest);
    }
    if !starts_with_digit(at.rest) {
        return None;
    }
    let (number, rest) = split_number(at.rest);
    if number.contains('.')
        && rest.strip_prefix('.').is_some_and(starts_with_digit)
        && !number.contains([',', '_'])
    {
        return Some(read_dotted(at.rest, speech));
    }
    if read_fraction(at, speech).is_some() {
        return Some("");
    }
    say_number(number, speech);
    if rest == "m"
        && is_among(at.neighbours.next, "users rows records requests tokens lines downloads")
    {
        speech.word("million");
        return Some("");
    }
    if let Some(after) = rest.strip_prefix('m')
        && !after.starts_with(char::is_alphanumeric)
        && !is_minutes(at, number, speech)
    {
        speech.word("M");
        return Some(after);
    }
    Some(read_suffix(number, rest, speech))
}

/// An `m` may as well be metres, millions or millicores.
fn is_minutes(at: &Cursor, number: &str, speech: &Speech) -> bool {
    const CUES: &str = "in after for every within took takes last timeout interval ttl wait \
        time duration elapsed build builds hour hours minute minutes";
    let next = at.neighbours.next;
    is_among(next, "ago timeout later")
        || (starts_with_digit(next) && next.ends_with('s'))
        || (digits(number).0.len() <= 2 && speech.just_said(CUES) && !speech.just_said("cpu"))
}

/// Takes digits, groups of three, and decimals after a point or a comma.
fn split_number(text: &str) -> (&str, &str) {
    let mut rest = digits(text).1;
    while let Some((group, after)) = rest.strip_prefix([',', '_']).map(digits)
        && group.len() == 3
    {
        rest = after;
    }
    if let Some(decimals) = rest.strip_prefix('.').filter(|rest| starts_with_digit(rest)) {
        rest = digits(decimals).1;
    } else if let Some((decimals, after)) = rest.strip_prefix(',').map(digits)
        && matches!(decimals.len(), 1 | 2)
        && !after.starts_with([',', '.'])
    {
        rest = after;
    }
    text.split_at(text.len() - rest.len())
}

fn say_number(number: &str, speech: &mut Speech) {
    let (whole, decimals) = number.split_once('.').unwrap_or((number, ""));
    let bare = whole.replace([',', '_'], "");
    if bare.len() <= LONGEST_AMOUNT && decimals.len() <= 8 {
        return speech.word(&number.replace('_', ","));
    }
    say_digits(&bare, speech);
    if !decimals.is_empty() {
        speech.word("point");
        speech.spell(&decimals[..decimals.len().min(LONGEST_AMOUNT)]);
    }
}

pub(super) fn say_digits(digits: &str, speech: &mut Speech) {
    if digits.len() <= LONGEST_AMOUNT {
        speech.word(digits);
    } else if digits.len() <= LONGEST_SPELLED {
        speech.spell(digits);
    } else {
        speech.words(&["a", &digits.len().to_string(), "digit number starting"]);
        speech.spell(&digits[..4]);
    }
}

/// A version or an IP address.
fn read_dotted<'a>(text: &'a str, speech: &mut Speech) -> &'a str {
    let (mut parts, mut rest) = (Vec::new(), text);
    loop {
        let (part, after) = digits(rest);
        parts.push(part);
        rest = after;
        match after.strip_prefix('.').filter(|next| starts_with_digit(next)) {
            Some(next) => rest = next,
            None => break,
        }
    }
    let is_address = parts.len() == 4 && parts.iter().all(|part| part.parse::<u8>().is_ok());
    for (index, part) in parts.iter().enumerate() {
        if index > 0 {
            speech.word(if is_address { "dot" } else { "point" });
        }
        say_digits(part, speech);
    }
    rest
}

fn read_money<'a>(at: &Cursor<'a>, speech: &mut Speech) -> Option<&'a str> {
    let mut chars = at.rest.chars();
    let (one, many) = units::currency(chars.next()?)?;
    let amount = Some(chars.as_str()).filter(|amount| starts_with_digit(amount))?;
    let (number, rest) = split_number(amount);
    let (suffix, after_suffix) = split_while(rest, |c| c.is_ascii_alphabetic());
    if let Some(scale) = units::scale(suffix) {
        say_number(number, speech);
        speech.words(&[scale, many]);
        return Some(after_suffix);
    }
    if rest.is_empty() && is_among(at.neighbours.next, "thousand million billion trillion") {
        say_number(number, speech);
        speech.owe(many);
        return Some(rest);
    }
    let has_cents = matches!(one, "dollar" | "euro");
    match number.split_once('.').filter(|(_, cents)| has_cents && cents.len() == 2) {
        Some((whole, cents)) => {
            let cents = cents.trim_start_matches('0');
            if whole != "0" || cents.is_empty() {
                say_number(whole, speech);
                speech.words(&[
                    if whole == "1" { one } else { many },
                    if cents.is_empty() { "" } else { "and" },
                ]);
            }
            if !cents.is_empty() {
                speech.words(&[cents, if cents == "1" { "cent" } else { "cents" }]);
            }
        }
        None => {
            say_number(number, speech);
            speech.word(if number == "1" { one } else { many });
        }
    }
    Some(rest)
}

/// Reads a token that is all one fraction or score.
fn read_fraction(at: &Cursor, speech: &mut Speech) -> Option<()> {
    let (top, bottom) =
        Some(at.rest).filter(|_| at.before.is_empty() || at.before == "~")?.split_once('/')?;
    let in_order = top.parse::<u32>().ok()? <= bottom.parse().ok()? && !bottom.starts_with('+');
    let next = at.neighbours.next;
    // A date or a pair of ports has the same shape.
    let is_other = (top.len() > 1 && top.starts_with('0'))
        || bottom.starts_with('0')
        || is_among(at.neighbours.previous, "on by due until since before port ports");
    if is_other && top != bottom {
        return None;
    }
    let is_count = (["s", "ed", "ing"].iter().any(|ending| next.ends_with(ending))
        && !is_among(next, "is was has as"))
        || is_among(next, "done green complete")
        || (next != "of" && speech.just_said(COUNTED));
    let is_score = is_count || top == bottom || next == "of" || bottom == "100";
    match (top, bottom) {
        ("1", "2") if !is_count => speech.word("one half"),
        ("1", "3") if !is_count => speech.word("one third"),
        ("2", "3") if !is_count => speech.word("two thirds"),
        ("1", "4") if !is_count => speech.word("one quarter"),
        ("3", "4") if !is_count => speech.word("three quarters"),
        _ if in_order && is_score => speech.words(&[top, "out of", bottom]),
        _ => return None,
    }
    Some(())
}

/// Reads the letters written against a number.
fn read_suffix<'a>(number: &str, text: &'a str, speech: &mut Speech) -> &'a str {
    let (suffix, rest) = split_while(text, |c| c.is_ascii_alphabetic() || matches!(c, 'µ' | 'μ'));
    let exponent = rest.strip_prefix(['-', '+']).unwrap_or(rest);
    let is_decade_or_status = suffix == "s"
        && matches!(
            number.parse(),
            Ok(401..=405 | 429 | 502..=504 | 1960 | 1970 | 1980 | 1990 | 2010 | 2020)
        );
    match suffix {
        "x" if starts_with_digit(rest) => speech.word("by"),
        "e" | "E"
            if starts_with_digit(exponent)
                && number.split('.').next().is_some_and(|n| n.len() == 1) =>
        {
            speech.words(&["times 10 to the", if rest.starts_with('-') { "minus" } else { "" }]);
            return exponent;
        }
        "K" | "d" if matches!((number, suffix), ("4" | "8", "K") | ("2" | "3", "d")) => {
            speech.append(suffix)
        }
        _ => match units::attached(suffix, number == "1").filter(|_| !is_decade_or_status) {
            Some(unit) => speech.word(unit),
            None if suffix.len() <= 2 => speech.append(suffix),
            None => return text,
        },
    }
    rest
}
