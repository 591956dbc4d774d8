//! Walks through one token, handing each stretch to the reader that knows it.

use super::cursor::{Cursor, Shape};
use super::speech::Speech;
use super::{Neighbours, characters, dates, identifiers, numbers, positions, symbols};
use crate::split_while;

pub(super) fn say(token: &str, neighbours: Neighbours, speech: &mut Speech) {
    if token.bytes().all(|b| b.is_ascii_alphabetic()) {
        return identifiers::say_word(token, speech);
    }
    let shape = Shape {
        hyphens: token.matches('-').count(),
        slashes: token.matches('/').count(),
        closes_angle: token.contains('>'),
    };
    let mut rest = token;
    while !rest.is_empty() {
        let at = Cursor { before: &token[..token.len() - rest.len()], rest, neighbours, shape };
        rest = identifiers::read_opaque(&at, speech)
            .or_else(|| dates::read(&at, speech))
            .or_else(|| numbers::read(&at, speech))
            .or_else(|| read_word(rest, speech))
            .or_else(|| positions::read(&at, speech))
            .unwrap_or_else(|| symbols::read(&at, speech));
    }
}

fn read_word<'a>(text: &'a str, speech: &mut Speech) -> Option<&'a str> {
    let (word, rest) = split_while(text, characters::is_word_char);
    identifiers::say_word(word, speech);
    (!word.is_empty()).then_some(rest)
}
