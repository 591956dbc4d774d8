//! The kinds of text that have a form. Each gives the kept spelling, or `None`.

use std::path::Path;

use http::Uri;

/// With no login or query, which could hold a secret.
pub(super) fn web_address(typed: &str) -> Option<String> {
    let address: Uri = typed.parse().ok()?;
    let (scheme, authority) = (address.scheme_str()?.to_ascii_lowercase(), address.authority()?);
    let host = crate::address::Host::read(authority.as_str(), 0);
    let is_plain = host.is_some() && !typed.contains(['?', '#']);
    (is_plain && ["http", "https"].contains(&scheme.as_str())).then(|| typed.into())
}

pub(super) fn region(typed: &str) -> Option<String> {
    let region = typed.to_ascii_lowercase();
    let (area, number) = region.rsplit_once('-')?;
    let is_word = |word: &str| !word.is_empty() && word.bytes().all(|b| b.is_ascii_lowercase());
    let is_area = area.contains('-') && area.split('-').all(is_word);
    (is_area && number.parse::<u8>().is_ok()).then_some(region)
}

/// `$HOME` is kept as `~`, and nothing else is expanded.
pub(super) fn folder(typed: &str) -> Option<String> {
    let (first, rest) = typed.split_once(std::path::is_separator).unwrap_or((typed, ""));
    match first {
        "~" | "$HOME" | "${HOME}" => Some(format!("~/{rest}")),
        _ if Path::new(typed).is_absolute() => Some(typed.into()),
        _ if first.starts_with(['~', '$', '%', '"', '\'']) || first.contains(':') => None,
        _ => Some(typed.into()),
    }
}

pub(crate) fn is_full_path(kept: &str) -> bool {
    Path::new(kept).is_absolute() || kept.starts_with("~/")
}

pub(super) fn folders(typed: &str) -> Option<String> {
    // Two paths with something other than a comma between them.
    let is_two = |path: &str| [":/", ":~", ";", " /", " ~/"].iter().any(|gap| path.contains(gap));
    list(typed, &[','], |it| folder(it).filter(|path| is_full_path(path) && !is_two(path)))
}

/// A `*` at the end of a name stands for any ending.
pub(super) fn variables(typed: &str) -> Option<String> {
    list(typed, &[',', ' '], |pattern| {
        let name = pattern.strip_suffix('*').unwrap_or(pattern);
        let is_name = name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
            && !name.starts_with(|c: char| c.is_ascii_digit());
        is_name.then(|| pattern.into())
    })
}

fn list(typed: &str, gaps: &[char], item: impl Fn(&str) -> Option<String>) -> Option<String> {
    let items = typed.split(gaps).map(str::trim).filter(|it| !it.is_empty());
    let items: Vec<String> = items.map(item).collect::<Option<_>>()?;
    (!items.is_empty()).then(|| items.join(","))
}

/// Every bracket that is opened is closed, so that no tag is read aloud.
pub(super) fn tags(typed: &str) -> Option<String> {
    let brackets: String = typed.matches(['[', ']']).collect();
    brackets.replace("[]", "").is_empty().then(|| typed.into())
}
