//! URLs, paths, and positions in files.

use std::net::Ipv6Addr;

use super::speech::Speech;
use super::{Neighbours, compound, digits, numbers, starts_with_digit};

/// A file deeper than this is named by its last two steps.
const LONGEST_PATH: usize = 5;

/// Says `token` if it is a URL or a path that needs more than reading in order.
pub(super) fn say(token: &str, speech: &mut Speech) -> bool {
    if say_ipv6(token, speech) {
        return true;
    }
    if !token.contains(['/', '\\']) {
        return false;
    }
    match token.split_once("://") {
        Some((scheme, path)) if scheme == "file" || path.starts_with('/') => say_path(path, speech),
        Some((scheme, address)) if !address.is_empty() => {
            // Whatever stands before the scheme, as in `URL=https://…`.
            say_part(
                scheme.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '+'),
                speech,
            );
            say_address(address, speech);
        }
        _ if token.starts_with("www.") => say_address(token, speech),
        _ if is_long_or_rooted(token) => say_path(token, speech),
        _ => return false,
    }
    true
}

pub(super) fn host(address: &str) -> &str {
    let authority = address.split(['/', '?', '#', '>']).next().unwrap_or(address);
    authority.strip_prefix("www.").unwrap_or(authority)
}

fn say_address(address: &str, speech: &mut Speech) {
    let host = host(address);
    if host.starts_with("secret@") {
        speech.word("a");
    }
    if say_ipv6(host, speech) {
        return;
    }
    match host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()) {
        Some((name, port)) => {
            say_part(name, speech);
            speech.words(&["port", port]);
        }
        None => say_part(host, speech),
    }
    for (step, words) in
        [("/pull/", "pull request"), ("/merge_requests/", "merge request"), ("/issues/", "issue")]
    {
        if let Some((_, number)) =
            address.split_once(step).filter(|(_, rest)| starts_with_digit(rest))
        {
            speech.pause();
            speech.word(words);
            numbers::say_digits(digits(number).0, speech);
        }
    }
}

/// Says `token` if it is an IPv6 address, with or without a port.
fn say_ipv6(token: &str, speech: &mut Speech) -> bool {
    let token = token.trim_matches(['[', ']']);
    let (address, port) = token.split_once("]:").unwrap_or((token, ""));
    let (address, prefix) = address.split_at(address.find('/').unwrap_or(address.len()));
    // Without a digit, `a::b` is a path in code.
    if !token.contains(|c: char| c.is_ascii_digit()) || address.parse::<Ipv6Addr>().is_err() {
        return false;
    }
    for (index, group) in address.split(':').enumerate() {
        speech.word(if index > 0 { "colon" } else { "" });
        speech.spell(group);
    }
    say_part(prefix, speech);
    if !port.is_empty() {
        speech.word("port");
        say_part(port, speech);
    }
    true
}

/// Elsewhere a backslash is an escape, and is called by its name.
fn is_windows_path(token: &str) -> bool {
    let Some((_, name)) = token.rsplit_once('\\') else { return false };
    let names_a_file = name.find('.').is_some_and(|at| at > 0);
    token.contains(":\\") || (names_a_file && !token.contains(['^', '$', '+', '{', '[']))
}

/// False for `read/write`, `3/4` and `\n`, whose reading depends on their neighbours.
fn is_long_or_rooted(token: &str) -> bool {
    is_windows_path(token)
        || token.starts_with("~/")
        || token.starts_with("./")
        || token.matches('/').count() >= LONGEST_PATH
}

fn say_path(path: &str, speech: &mut Speech) {
    let path = path.replace("\\\\", "/").replace('\\', "/");
    let steps = path.split('/').filter(|step| !step.is_empty()).count();
    let names_a_file = path.rsplit('/').next().is_some_and(|name| name.contains('.'));
    if steps > LONGEST_PATH
        && names_a_file
        && let Some((at, _)) = path.rmatch_indices('/').nth(1)
    {
        return say_part(&path[at + 1..], speech);
    }
    let rest = match path.as_bytes() {
        [b'~', b'/', ..] => {
            speech.word("home");
            &path[1..]
        }
        [b'.', b'/', _, ..] => &path[2..],
        [b'A'..=b'Z' | b'a'..=b'z', b':', b'/', ..] => {
            speech.spell(&path[..1]);
            speech.word("drive");
            &path[2..]
        }
        _ => &path,
    };
    say_part(rest, speech);
}

fn say_part(part: &str, speech: &mut Speech) {
    compound::say(part, Neighbours::default(), speech);
}
