//! A line in a file, or a port on a host.

use super::cursor::Cursor;
use super::speech::Speech;
use super::{digits, numbers, starts_with_digit};
use crate::is_among;

pub(super) const HOST_ENDINGS: &str = "localhost com org net io dev local internal";

/// Reads `:line:column` or `#Lline` after a file, and `:port` after a host.
pub(super) fn read<'a>(at: &Cursor<'a>, speech: &mut Speech) -> Option<&'a str> {
    let position = at.rest.strip_prefix(':').or_else(|| at.rest.strip_prefix("#L"));
    let (number, rest) = digits(position.filter(|rest| starts_with_digit(rest))?);
    let name = at.before.rsplit(['/', ':', '=', '@', '#']).next().unwrap_or_default();
    let ending = name.rsplit('.').next().unwrap_or_default();
    let is_address = name.matches('.').count() == 3 && starts_with_digit(ending);
    if at.before.is_empty() || is_address || is_among(ending, HOST_ENDINGS) {
        speech.word("port");
        numbers::say_digits(number, speech);
        return Some(rest);
    }
    let has_extension = name.contains('.') && ending.starts_with(char::is_alphabetic);
    let is_image_tag = rest.strip_prefix('.').is_some_and(starts_with_digit);
    if is_image_tag || !(has_extension || name.ends_with("file") || at.shape.slashes > 0) {
        return None;
    }
    speech.pause();
    speech.word("line");
    numbers::say_digits(number, speech);
    for (mark, words) in [(":", ", column"), ("-L", " to"), ("-", " to")] {
        if let Some((number, after)) =
            rest.strip_prefix(mark).filter(|rest| starts_with_digit(rest)).map(digits)
        {
            speech.append(words);
            numbers::say_digits(number, speech);
            return Some(after);
        }
    }
    Some(rest)
}
