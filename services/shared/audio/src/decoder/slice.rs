//! A stretch of a file, read as if it were a whole one.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::Arc;

use symphonia::core::io::MediaSource;
use vox_platform::fs::ReadWriteAt;

#[derive(Clone)]
pub(super) struct Slice {
    file: Arc<File>,
    start: u64,
    pub(super) length: u64,
    position: u64,
    /// Sizes that are read in place of those stored at these offsets.
    pub(super) patches: Vec<(u64, [u8; 4])>,
}

impl Slice {
    pub(super) fn whole(file: File) -> io::Result<Self> {
        let length = file.metadata()?.len();
        Ok(Self { file: Arc::new(file), start: 0, length, position: 0, patches: Vec::new() })
    }

    /// As much of `range` as there is.
    pub(super) fn part(&self, range: Range<u64>) -> Self {
        let [from, to] = [range.start, range.end].map(|it| it.min(self.length));
        let (start, length) = (self.start + from, to.saturating_sub(from));
        Self { file: self.file.clone(), start, length, position: 0, patches: Vec::new() }
    }

    /// Up to `most` bytes, as they are stored.
    pub(super) fn bytes(&self, at: u64, most: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; self.length.saturating_sub(at).min(most as u64) as usize];
        self.file.read_exact_at(&mut bytes, self.start + at.min(self.length))?;
        Ok(bytes)
    }
}

impl Read for Slice {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self.length.saturating_sub(self.position);
        let count = left.min(buffer.len() as u64) as usize;
        let from = self.start + self.position.min(self.length);
        let count = self.file.read_at(&mut buffer[..count], from)?;
        for (at, byte) in self.patches.iter().flat_map(|(at, size)| (*at..).zip(size)) {
            if let Some(at) = at.checked_sub(self.position).filter(|at| *at < count as u64) {
                buffer[at as usize] = *byte;
            }
        }
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Slice {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(at) => Some(at),
            SeekFrom::End(by) => self.length.checked_add_signed(by),
            SeekFrom::Current(by) => self.position.checked_add_signed(by),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

impl MediaSource for Slice {
    fn is_seekable(&self) -> bool {
        true
    }

    fn byte_len(&self) -> Option<u64> {
        Some(self.length)
    }
}
