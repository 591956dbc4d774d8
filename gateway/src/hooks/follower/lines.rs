//! A file of JSON lines that another process is still writing.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use serde_json::Value;

/// A longer line is skipped.
const LONGEST: usize = 16 << 20;

pub(super) struct Lines {
    file: BufReader<File>,
    unfinished: Vec<u8>,
}

impl Lines {
    pub(super) fn open(path: &Path, from: SeekFrom) -> Option<Self> {
        // Opening a pipe would wait for its writer.
        let mut file = File::open(Some(path).filter(|it| it.is_file())?).ok()?;
        file.seek(from).ok()?;
        Some(Self { file: BufReader::new(file), unfinished: Vec::new() })
    }

    /// The next whole one, if it has been written yet.
    pub(super) fn next(&mut self) -> Option<Value> {
        loop {
            let mut piece = (&mut self.file).take(LONGEST as u64);
            piece.read_until(b'\n', &mut self.unfinished).ok().filter(|count| *count > 0)?;
            if self.unfinished.ends_with(b"\n") || self.unfinished.len() >= LONGEST {
                let line = std::mem::take(&mut self.unfinished);
                if let Ok(value) = vox_hosts::read_json(&line) {
                    return Some(value);
                }
            }
        }
    }
}

/// In one write, as others may be adding lines too.
pub(super) fn append(path: &Path, line: &Value) -> io::Result<()> {
    vox_platform::fs::append(path, 0o600)?.write_all(format!("{line}\n").as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_a_line_waits_for_the_rest() {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        let mut lines = Lines::open(file.path(), SeekFrom::Start(0)).unwrap();
        file.write_all(b"1\nnot JSON\n[2,").unwrap();
        assert_eq!([lines.next(), lines.next()], [Some(1.into()), None]);
        file.write_all(b"3]\n").unwrap();
        assert_eq!([lines.next(), lines.next()], [Some([2, 3].into()), None]);
    }
}
