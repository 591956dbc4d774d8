//! Finds secrets in text and removes them.
//!
//! This runs on every log line and in a short-lived CLI, so the detectors are plain scans with
//! bounded look-ahead: linear time, and nothing to compile before the first call.

mod commands;
mod entropy;
mod files;
mod joined;
mod known;
mod languages;
mod logins;
mod named;
mod names;
mod pem;
mod piped;
mod printing;
mod tables;
#[cfg(test)]
mod tests;
mod unseen;
mod userinfo;
mod value;
mod vendor;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

pub use files::is_secret_file;
pub use known::Secret;
pub use printing::prints_secret;
pub use unseen::{is_control, is_unseen, visible};

const REPLACEMENT: &str = "a secret";

/// Removing one secret can bring the halves of another within sight of each other.
const MAX_PASSES: usize = 4;

type Span = Range<usize>;

/// Removes secrets from text: any that has a secret's shape, and the user's keys whatever theirs.
///
/// Code that keeps, shows or sends text takes one, and the settings' snapshot makes it. So no text
/// is handled before the keys have been read.
#[derive(Clone, Debug)]
pub struct Redactor {
    _keys: Arc<[Secret]>,
}

impl Redactor {
    pub fn new<'a>(keys: impl IntoIterator<Item = &'a str>) -> Self {
        Self { _keys: keys.into_iter().map(Secret::new).collect() }
    }

    /// Replaces each secret with the words "a secret". Text that holds none is borrowed.
    ///
    /// Any other [`Secret`] secret goes too, such as the key of a call that is under way.
    pub fn redact<'a>(&self, text: &'a str) -> Cow<'a, str> {
        redact(text)
    }

    /// Whether what it takes out is more than plain words, and so could do something if it were run.
    pub fn hides_syntax_in(&self, text: &str) -> bool {
        let is_syntax = |c: char| c.is_whitespace() || "$`|;&<>()'\"".contains(c);
        let mut found = false;
        redact_showing(text, |hidden| found |= hidden.contains(is_syntax));
        found
    }

    pub fn finds_secret_in(&self, text: &str) -> bool {
        redact(text) != text
    }
}

/// For errors and log lines alone, which are made everywhere, and before any settings are read.
pub fn redact_message(message: &str) -> Cow<'_, str> {
    redact(message)
}

fn redact(text: &str) -> Cow<'_, str> {
    redact_showing(text, |_| ())
}

/// `show` gets each piece that is taken out.
fn redact_showing(text: &str, mut show: impl FnMut(&str)) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    for _ in 0..MAX_PASSES {
        let mut spans = secrets(&text);
        if let Some(joined) = joined::Joined::of(&text) {
            let hidden = secrets(joined.text());
            spans.extend(hidden.into_iter().map(|span| joined.original(span)));
        }
        if spans.is_empty() {
            break;
        }
        spans.iter().filter_map(|span| text.get(span.clone())).for_each(&mut show);
        text = Cow::Owned(replace(&text, spans));
    }
    text
}

fn secrets(text: &str) -> Vec<Span> {
    let mut spans = Vec::new();
    known::find(text, &mut spans);
    pem::find(text, &mut spans);
    vendor::find(text, &mut spans);
    userinfo::find(text, &mut spans);
    named::find(text, &mut spans);
    commands::find(text, &mut spans);
    piped::find(text, &mut spans);
    logins::find(text, &mut spans);
    languages::find(text, &mut spans);
    tables::find(text, &mut spans);
    entropy::find(text, &mut spans);
    spans
}

fn replace(text: &str, mut spans: Vec<Span>) -> String {
    spans.sort_unstable_by_key(|span| span.start);
    let mut redacted = String::with_capacity(text.len());
    let mut copied = 0;
    for span in spans {
        if span.start > copied || redacted.is_empty() {
            redacted.push_str(&text[copied..span.start]);
            redacted.push_str(REPLACEMENT);
        }
        copied = copied.max(span.end);
    }
    redacted + &text[copied..]
}

/// The length in bytes of the longest prefix whose characters all pass `keep`.
fn prefix_len(text: &str, keep: impl Fn(char) -> bool) -> usize {
    text.find(|c| !keep(c)).unwrap_or(text.len())
}

/// At most the first `limit` bytes. Looking no further keeps a failed match cheap.
fn window(text: &str, limit: usize) -> &str {
    &text[..text.floor_char_boundary(limit)]
}

/// Each maximal run of characters that pass `keep`.
fn runs(text: &str, keep: impl Fn(char) -> bool) -> impl Iterator<Item = Span> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + text[end..].find(&keep)?;
        end = start + prefix_len(&text[start..], &keep);
        Some(start..end)
    })
}

/// Whether `word` is one of those in `list`, which has spaces between them.
fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}
