//! Follows a stream of Markdown, to tell where a code block or a table may not be cut.
//!
//! Speech names such a block and reads none of it, but only if it is given all of it at once.

use std::ops::Range;

#[derive(Default)]
pub(crate) struct Blocks {
    /// Offsets count from the start of the stream.
    length: usize,
    line: String,
    has_pipe: bool,
    follows_text: bool,
    /// The marks that opened a fence.
    fence: Option<String>,
    open_since: Option<usize>,
    last_end: usize,
}

impl Blocks {
    pub(crate) fn feed(&mut self, delta: &str) {
        for piece in delta.split_inclusive('\n') {
            self.length += piece.len();
            self.line.push_str(piece);
            self.has_pipe |= piece.contains('|');
            self.read_line();
            if piece.ends_with('\n') {
                self.follows_text = !self.line.trim().is_empty();
                (self.line, self.has_pipe) = Default::default();
            }
        }
    }

    /// Where the stream may be cut: after every block that is over, and before one that is not.
    pub(crate) fn between(&self) -> Range<usize> {
        self.last_end..self.open_since.unwrap_or(self.length)
    }

    fn read_line(&mut self) {
        let is_whole = self.line.ends_with('\n');
        // A block may stand in a list or a quotation.
        let body =
            self.line.trim_start_matches(|c: char| " \t>-*+.)".contains(c) || c.is_ascii_digit());
        let mark = if body.starts_with('~') { '~' } else { '`' };
        let (marks, rest) = body.split_at(body.len() - body.trim_start_matches(mark).len());
        let is_inside = match &self.fence {
            Some(fence) => !(is_whole && marks.starts_with(fence) && rest.trim().is_empty()),
            None if marks.len() >= 3 && !rest.contains('`') => {
                self.fence = is_whole.then(|| marks.into());
                true
            }
            None => {
                let is_row =
                    self.has_pipe && self.line.split('`').step_by(2).any(|it| it.contains('|'));
                let is_indented = ["    ", "\t"].iter().any(|it| self.line.starts_with(it));
                is_row || (is_indented && (!self.follows_text || self.open_since.is_some()))
            }
        };
        if is_inside {
            self.open_since.get_or_insert(self.length - self.line.len());
        } else if is_whole && self.open_since.take().is_some() {
            (self.fence, self.last_end) = (None, self.length);
        }
    }
}
