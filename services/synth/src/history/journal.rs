//! `history.jsonl`: a line for each change, the last for an id being the true one.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, BufWriter, ErrorKind, Read, Write};
use std::path::PathBuf;

use fs_err::os::unix::fs::OpenOptionsExt;
use vox_platform::Replacement;
use vox_runtime::Home;

use super::ledger::{MOST_ENTRIES, MOST_TEXT_BYTES};
use super::line;
use crate::record::Record;

const MOST_LINES: usize = 5 * MOST_ENTRIES;
const MOST_BYTES: usize = 2 * MOST_TEXT_BYTES;
/// More than this was not written by us.
const MOST_READ_BYTES: u64 = 8 * MOST_BYTES as u64;

pub(super) struct Journal {
    home: Home,
    path: PathBuf,
    lines: usize,
    size_bytes: usize,
    /// Whether the file may end in part of a line, which the next one would be lost with.
    is_torn: bool,
}

impl Journal {
    pub(super) fn new(home: &Home) -> Self {
        let path = home.root().join("history.jsonl");
        Self { home: home.clone(), path, lines: 0, size_bytes: 0, is_torn: false }
    }

    /// Each utterance as it last stood, oldest first. A line that cannot be read is passed over.
    pub(super) fn read(&mut self) -> io::Result<Vec<Record>> {
        let file = match fs_err::File::open(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            opened => opened?,
        };
        let mut reader = BufReader::new(file.take(MOST_READ_BYTES));
        let (mut records, mut places) = (Vec::new(), HashMap::new());
        let mut bytes = Vec::new();
        while reader.read_until(b'\n', &mut bytes)? > 0 {
            self.count(&bytes);
            self.is_torn = !bytes.ends_with(b"\n");
            if let Some(record) = line::decode(&bytes) {
                let place = *places.entry(record.id.0).or_insert(records.len());
                match records.get_mut(place) {
                    Some(earlier) => *earlier = record,
                    None => records.push(record),
                }
            }
            bytes.clear();
        }
        Ok(records)
    }

    pub(super) fn needs_rewriting(&self) -> bool {
        self.is_torn || self.lines > MOST_LINES || self.size_bytes > MOST_BYTES
    }

    pub(super) fn append(&mut self, records: &[Record]) -> io::Result<()> {
        self.is_torn = true;
        self.home.folder("")?;
        let mut options = fs_err::OpenOptions::new();
        options.create(true).append(true).mode(vox_settings::file::PRIVATE);
        self.write(options.open(&self.path)?, records)?;
        self.is_torn = false;
        Ok(())
    }

    /// Replaces the file, atomically, with a line for each record.
    pub(super) fn rewrite(&mut self, records: &[Record]) -> io::Result<()> {
        (self.lines, self.size_bytes, self.is_torn) = (0, 0, true);
        self.home.folder("")?;
        let how = Replacement::default().durable().by_sole_writer("history");
        how.write_with(&self.path.clone(), |file| self.write(file, records))?;
        self.is_torn = false;
        Ok(())
    }

    fn write(&mut self, file: impl Write, records: &[Record]) -> io::Result<()> {
        let mut file = BufWriter::new(file);
        for record in records {
            let bytes = line::encode(record)?;
            self.count(&bytes);
            file.write_all(&bytes)?;
        }
        file.flush()
    }

    fn count(&mut self, line: &[u8]) {
        self.lines += 1;
        self.size_bytes += line.len();
    }
}
