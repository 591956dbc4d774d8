//! Finds where a payload ends as its bytes come in, so that it is parsed only once.

const DEEPEST: usize = 128;

#[derive(Default)]
pub(super) struct Extent {
    depth: usize,
    is_quoted: bool,
    is_escaped: bool,
    /// About how many values it holds.
    pub(super) values: usize,
}

impl Extent {
    /// How many of these next bytes are worth parsing, if no more will be.
    pub(super) fn end_in(&mut self, bytes: &[u8]) -> Option<usize> {
        for (at, byte) in bytes.iter().enumerate() {
            match (self.is_quoted, byte) {
                (true, _) if self.is_escaped => self.is_escaped = false,
                (true, b'\\') => self.is_escaped = true,
                (true, _) => self.is_quoted = *byte != b'"',
                (_, b' ' | b'\t' | b'\r' | b'\n') => {}
                (_, b'{' | b'[') if self.depth < DEEPEST => {
                    (self.depth, self.values) = (self.depth + 1, self.values + 1);
                }
                // The parser says what is wrong with these.
                (_, b'{' | b'[') => return Some(bytes.len()),
                _ if self.depth == 0 => return Some(bytes.len()),
                (_, b'}' | b']') if self.depth == 1 => return Some(at + 1),
                (_, b'}' | b']') => self.depth -= 1,
                (_, b'"') => self.is_quoted = true,
                (_, b',') => self.values += 1,
                _ => {}
            }
        }
        None
    }
}
