//! The sizes in a WAV or AIFF header, which a recorder that is killed or piped never fills in.

use std::io;

use super::slice::Slice;

/// Writers that know no length put 0, or a number near 2 or 4 GiB.
const PLACEHOLDERS_FROM: u64 = 0x7f00_0000;
/// Fewer stray bytes after the samples are not more of them.
const SLACK: u64 = 1024;
const MOST_CHUNKS: usize = 1000;

pub(super) struct Sizes {
    is_wav: bool,
    /// Where the header says that the file ends.
    pub(super) end: u64,
    /// Where the body of the samples' chunk begins, and its stated size.
    pub(super) data: u64,
    size: u64,
}

impl Sizes {
    /// `None` if there is no chunk of samples.
    pub(super) fn of(file: &Slice, is_wav: bool) -> io::Result<Option<Self>> {
        let Some((_, outer)) = chunk(file, 0, is_wav)? else { return Ok(None) };
        let mut at = 12;
        for _ in 0..MOST_CHUNKS {
            let Some((name, size)) = chunk(file, at, is_wav)? else { break };
            if name == *(if is_wav { b"data" } else { b"SSND" }) {
                return Ok(Some(Self { is_wav, end: outer + 8, data: at + 8, size }));
            }
            at += 8 + size.next_multiple_of(2);
        }
        Ok(None)
    }

    /// The sizes that are wrong, put right. A file that is cut off keeps its claim, so that it shows.
    pub(super) fn patches(&self, file: &Slice) -> io::Result<Vec<(u64, [u8; 4])>> {
        let present = file.length - self.data;
        let is_unfilled = match present.checked_sub(self.size) {
            None => self.size >= PLACEHOLDERS_FROM,
            Some(rest) if rest < SLACK && self.size > 0 => false,
            Some(_) => !self.has_more_chunks(file)?,
        };
        let size = if is_unfilled { present } else { self.size };
        let end = file.length.max(self.data + size);
        let is_near = (self.data + size..=end).contains(&self.end);
        let wrong = [(is_unfilled, self.data - 4, size), (!is_near, 4, end - 8)];
        let patch = |(_, at, size): (bool, u64, u64)| {
            let size = u32::try_from(size).unwrap_or(u32::MAX);
            (at, if self.is_wav { size.to_le_bytes() } else { size.to_be_bytes() })
        };
        Ok(wrong.into_iter().filter(|(is_wrong, ..)| *is_wrong).map(patch).collect())
    }

    fn has_more_chunks(&self, file: &Slice) -> io::Result<bool> {
        // Not every writer pads an odd size.
        for at in [self.size, self.size.next_multiple_of(2)].map(|size| self.data + size) {
            if let Some((name, size)) = chunk(file, at, self.is_wav)?
                && name.iter().all(|it| it.is_ascii_alphanumeric() || b" _".contains(it))
                && (at + 8 + size <= file.length || name == *b"APET")
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The name and the size of the chunk at `at`.
fn chunk(file: &Slice, at: u64, is_wav: bool) -> io::Result<Option<([u8; 4], u64)>> {
    let bytes = file.bytes(at, 8)?;
    let &[name, size] = bytes.as_chunks::<4>().0 else { return Ok(None) };
    let size = if is_wav { u32::from_le_bytes(size) } else { u32::from_be_bytes(size) };
    Ok(Some((name, size.into())))
}
