//! Names in code, and the hashes and ids that nobody reads out in full.

use super::cursor::Cursor;
use super::speech::Speech;
use super::{numbers, starts_with_digit, units};
use crate::{is_among, split_while};

/// Names whose inner capitals are spelling.
const WHOLE_NAMES: &str = "GitHub GitLab JavaScript TypeScript PostgreSQL MySQL SQLite NoSQL GraphQL \
    MongoDB macOS iOS iPadOS iPhone iPad gRPC OAuth OAuth2 OpenAI OpenSSL PyPI PyTorch NumPy SciPy \
    YouTube PowerShell WebSocket DevOps LaTeX IPv4 IPv6 WiFi mTLS PhD KiB MiB GiB TiB kHz MHz GHz";
const HASH_WORDS: &str = "commit commits hash sha sha1 sha256 md5 digest checksum revision rev id";
const SHORTEST_HASH: usize = 7;
const HASH_PREFIX: usize = 4;

/// Reads a UUID, a hash or a hex literal.
pub(super) fn read_opaque<'a>(at: &Cursor<'a>, speech: &mut Speech) -> Option<&'a str> {
    if at.before.ends_with(|c: char| c.is_ascii_alphanumeric()) {
        return None;
    }
    if let Some(rest) = strip_uuid(at.rest) {
        let named = is_among(speech.last_word(), "uuid guid id");
        speech.word(if named { "starting" } else { "a UUID starting" });
        speech.spell(&at.rest[..HASH_PREFIX]);
        return Some(rest);
    }
    let literal = at.rest.strip_prefix("0x");
    let colour = at.rest.strip_prefix('#');
    let (word, rest) =
        split_while(literal.or(colour).unwrap_or(at.rest), |c| c.is_ascii_alphanumeric());
    let is_hex = !word.is_empty() && word.bytes().all(|b| b.is_ascii_hexdigit());
    let is_colour = || {
        matches!(word.len(), 3 | 6 | 8) && (word.starts_with('0') || word.parse::<u32>().is_err())
    };
    if is_hex && (literal.is_some() || (colour.is_some() && is_colour())) {
        speech.word(if word.len() > 8 { "hex starting" } else { "hex" });
        speech.spell(if word.len() > 8 { &word[..HASH_PREFIX] } else { word });
        return Some(rest);
    }
    let prefix = hash_prefix(word).filter(|_| literal.is_none())?;
    if !is_among(speech.last_word().trim_end_matches(':'), HASH_WORDS) {
        speech.word("hash");
    }
    speech.spell(prefix);
    Some(rest)
}

/// The part of a hash that is worth saying, if `word` is one.
pub(super) fn hash_prefix(word: &str) -> Option<&str> {
    let is_hash = word.len() >= SHORTEST_HASH
        && word.bytes().all(|b| b.is_ascii_hexdigit())
        && word.bytes().any(|b| b.is_ascii_alphabetic())
        && (word.len() >= 32 || word.bytes().any(|b| b.is_ascii_digit()))
        && !word.eq_ignore_ascii_case("ed25519");
    is_hash.then(|| &word[..HASH_PREFIX])
}

pub(super) fn strip_uuid(text: &str) -> Option<&str> {
    let (uuid, rest) = text.split_at_checked(36)?;
    let fits = |(at, b): (usize, u8)| {
        if matches!(at, 8 | 13 | 18 | 23) { b == b'-' } else { b.is_ascii_hexdigit() }
    };
    uuid.bytes().enumerate().all(fits).then_some(rest)
}

pub(super) fn say_word(word: &str, speech: &mut Speech) {
    if speech.ends_in_number()
        && let Some(unit) = units::apart(word, speech.last_word() == "1")
    {
        return speech.word(unit);
    }
    for part in parts(word) {
        if starts_with_digit(part) {
            numbers::say_digits(part, speech);
        } else {
            speech.word(part);
        }
    }
}

/// Splits camel and Pascal case, keeping acronyms and their plurals whole.
pub(super) fn parts(word: &str) -> Vec<&str> {
    let bytes = word.as_bytes();
    let is_plain = !bytes.iter().skip(1).any(|b| b.is_ascii_uppercase() || b.is_ascii_digit());
    if is_plain || is_among(word, WHOLE_NAMES) {
        return vec![word];
    }
    let lower = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_lowercase);
    let digit = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
    let (mut parts, mut start) = (Vec::new(), 0);
    for at in 1..bytes.len() {
        let is_plural = bytes.get(at + 1) == Some(&b's') && !lower(at + 2);
        let starts_word = bytes[at].is_ascii_uppercase()
            && bytes[at - 1].is_ascii()
            && (lower(at - 1) || (lower(at + 1) && !is_plural));
        let starts_long_number = !digit(at - 1) && (at..at + 7).all(digit);
        let ends_number = digit(start) && !digit(at);
        if starts_word || starts_long_number || ends_number {
            parts.push(&word[start..at]);
            start = at;
        }
    }
    parts.push(&word[start..]);
    parts
}
