//! The text as a reader sees it. A colour code, a zero-width character or Markdown emphasis can
//! split a key, and removing only the half that still looks like one would leak the other.

use crate::vendor::is_key_char;
use crate::{Span, is_unseen, prefix_len};

pub(crate) struct Joined {
    text: String,
    /// For each gap: where it falls in `text`, and the bytes removed up to and including it.
    gaps: Vec<(usize, usize)>,
}

impl Joined {
    /// `None` if nothing in `original` could split a key.
    pub(crate) fn of(original: &str) -> Option<Self> {
        let (mut text, mut gaps) = (String::new(), Vec::new());
        let (mut copied, mut at) = (0, 0);
        while let Some(found) = original[at..].find(|c| is_unseen(c) || is_markup(c)) {
            let start = at + found;
            let rest = &original[start..];
            let markup = prefix_len(rest, is_markup);
            at = start + if markup > 0 { markup } else { invisible_len(rest) };
            let inside_word =
                original[..start].ends_with(is_key_char) && original[at..].starts_with(is_key_char);
            if markup == 0 || inside_word {
                text.push_str(&original[copied..start]);
                gaps.push((text.len(), at - text.len()));
                copied = at;
            }
        }
        (!gaps.is_empty()).then(|| Self { text: text + &original[copied..], gaps })
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// Where a span of the joined text lies in the original.
    pub(crate) fn original(&self, span: Span) -> Span {
        span.start + self.removed_before(span.start + 1)..span.end + self.removed_before(span.end)
    }

    fn removed_before(&self, offset: usize) -> usize {
        let passed = self.gaps.partition_point(|&(at, _)| at < offset);
        self.gaps[..passed].last().map_or(0, |&(_, removed)| removed)
    }
}

fn is_markup(c: char) -> bool {
    matches!(c, '*' | '`' | '~' | '\\')
}

fn invisible_len(rest: &str) -> usize {
    match rest.strip_prefix("\x1b[") {
        Some(sequence) => {
            let parameters = prefix_len(sequence, |c| matches!(c, '0'..='?'));
            let ended = sequence[parameters..].starts_with(|c: char| c.is_ascii_alphabetic());
            "\x1b[".len() + parameters + usize::from(ended)
        }
        None => rest.chars().next().map_or(0, char::len_utf8),
    }
}
