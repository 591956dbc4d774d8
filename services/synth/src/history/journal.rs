//! `history.jsonl`: a line for each change, the last for an id being the true one.

use std::collections::HashMap;
use std::io::{self, ErrorKind};

use vox_platform::{Replacement, fs};
use vox_runtime::{Home, JsonLines};

use super::entries::{MOST_ENTRIES, MOST_TEXT_BYTES};
use super::line;
use crate::record::Record;

const MOST_LINES: usize = 5 * MOST_ENTRIES;
const MOST_BYTES: u64 = 2 * MOST_TEXT_BYTES as u64;

pub(super) struct Journal {
    home: Home,
    file: JsonLines,
    lines: usize,
    /// `None` after a write that failed, as the file then lacks something.
    size_bytes: Option<u64>,
}

impl Journal {
    pub(super) fn new(home: &Home) -> Self {
        let file = JsonLines(home.root().join("history.jsonl"));
        Self { home: home.clone(), file, lines: 0, size_bytes: Some(0) }
    }

    /// Each utterance as it last stood, oldest first.
    pub(super) fn read(&mut self) -> io::Result<Vec<Record>> {
        let lines = match self.file.read() {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            read => read?,
        };
        self.lines = lines.len();
        let (mut records, mut places) = (Vec::new(), HashMap::new());
        for record in lines.into_iter().filter_map(line::decode) {
            let place = *places.entry(record.id.0).or_insert(records.len());
            match records.get_mut(place) {
                Some(earlier) => *earlier = record,
                None => records.push(record),
            }
        }
        Ok(records)
    }

    pub(super) fn needs_rewriting(&self) -> bool {
        self.lines > MOST_LINES || self.size_bytes.is_none_or(|size| size > MOST_BYTES)
    }

    pub(super) fn append(&mut self, records: &[Record]) -> io::Result<()> {
        (self.lines, self.size_bytes) = (self.lines + records.len(), None);
        self.home.folder("")?;
        fs::append(&self.file.0, fs::PRIVATE)?;
        let lines = Vec::from_iter(records.iter().map(line::encode));
        self.size_bytes = Some(self.file.append(&lines)?);
        Ok(())
    }

    /// Replaces the file, atomically, with a line for each record.
    pub(super) fn rewrite(&mut self, records: &[Record]) -> io::Result<()> {
        (self.lines, self.size_bytes) = (records.len(), None);
        self.home.folder("")?;
        let how = Replacement::default().durable().by_sole_writer("history");
        let lines = Vec::from_iter(records.iter().map(line::encode));
        self.size_bytes = Some(self.file.replace(how, &[(); 0], &lines)?);
        Ok(())
    }
}
