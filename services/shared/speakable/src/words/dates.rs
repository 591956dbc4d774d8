//! ISO dates, clock times and ratios.

use super::cursor::Cursor;
use super::speech::Speech;
use super::{digits, starts_with_digit};
use crate::is_among;

const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

pub(super) fn read<'a>(at: &Cursor<'a>, speech: &mut Speech) -> Option<&'a str> {
    read_date(at.rest, speech).or_else(|| read_time(at.rest, at.neighbours.next, speech))
}

fn read_date<'a>(text: &'a str, speech: &mut Speech) -> Option<&'a str> {
    let (year, rest) = digits(text);
    let (month, rest) = digits(rest.strip_prefix(['-', '/'])?);
    let (day, rest) = digits(rest.strip_prefix(['-', '/'])?);
    let month = MONTHS.get(month.parse::<usize>().ok()?.checked_sub(1)?)?;
    if year.len() != 4 || !matches!(day.parse(), Ok(1..=31)) {
        return None;
    }
    speech.words(&[month, day.trim_start_matches('0')]);
    speech.pause();
    speech.word(year);
    let Some(time) = rest.strip_prefix('T').filter(|time| starts_with_digit(time)) else {
        return Some(rest);
    };
    speech.word("at");
    Some(read_time(time, "", speech).unwrap_or(time))
}

fn read_time<'a>(text: &'a str, next_word: &str, speech: &mut Speech) -> Option<&'a str> {
    let (hour, rest) = digits(text);
    let (minute, mut rest) = digits(rest.strip_prefix(':')?);
    if hour.len() > 2 || minute.len() != 2 || hour.parse::<u8>().ok()? > 24 || minute >= "60" {
        return None;
    }
    speech.word(hour.strip_prefix('0').filter(|hour| !hour.is_empty()).unwrap_or(hour));
    let has_half_day = [rest, next_word].iter().any(|word| is_among(word, "am pm a.m p.m"));
    match minute.strip_prefix('0') {
        Some("0") if has_half_day => {}
        Some("0") => speech.word("o'clock"),
        Some(digit) => speech.words(&["oh", digit]),
        None => speech.word(minute),
    }
    if let Some((second, after)) = rest.strip_prefix(':').map(digits)
        && second.len() == 2
    {
        match second.trim_start_matches('0') {
            "" => {}
            "1" => speech.word("and 1 second"),
            second => speech.words(&["and", second, "seconds"]),
        }
        rest = after.strip_prefix('.').map_or(after, |fraction| digits(fraction).1);
    }
    match rest {
        "Z" => speech.word("UTC"),
        "am" | "pm" => speech.word(&rest.to_ascii_uppercase()),
        _ => return Some(rest),
    }
    Some("")
}
