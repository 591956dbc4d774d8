//! A private file with a line of JSON for each item. A line that a crash cut short loses only itself.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;
use vox_platform::Replacement;
use vox_platform::fs::ReadWriteAt;

/// More than this was not written by Vox.
const MOST_READ_BYTES: u64 = 256 * 1024 * 1024;

#[derive(Clone)]
pub struct JsonLines(pub PathBuf);

impl JsonLines {
    /// The first line, if `is_known` takes it.
    pub fn head<H: DeserializeOwned>(&self, is_known: impl Fn(&H) -> bool) -> io::Result<H> {
        let first = self.lines()?.next().transpose()?.unwrap_or_default();
        serde_json::from_slice(&first).ok().filter(is_known).ok_or_else(|| self.damaged())
    }

    pub fn damaged(&self) -> io::Error {
        let path = self.0.display();
        io::Error::other(format!("{path} is damaged or from a later release; delete it"))
    }

    /// Each line that holds a `T`.
    pub fn read<T: DeserializeOwned>(&self) -> io::Result<Vec<T>> {
        let item = |line: io::Result<Vec<u8>>| line.map(|it| serde_json::from_slice(&it).ok());
        self.lines()?.filter_map(|line| item(line).transpose()).collect()
    }

    /// Adds to a file that exists, and returns its size.
    pub fn append(&self, items: &[impl Serialize]) -> io::Result<u64> {
        let mut file = fs_err::File::options().read(true).append(true).open(&self.0)?;
        let mut last = [b'\n'];
        file.file().read_at(&mut last, file.metadata()?.len().saturating_sub(1))?;
        if last != [b'\n'] {
            file.write_all(b"\n")?;
        }
        write(file.file(), items)?;
        Ok(file.metadata()?.len())
    }

    /// Returns the new size. `head` is one line or none.
    pub fn replace(
        &self,
        how: Replacement,
        head: &[impl Serialize],
        items: &[impl Serialize],
    ) -> io::Result<u64> {
        let file = how.write_with(&self.0, |file| write(file, head).and(write(file, items)))?;
        Ok(file.metadata()?.len())
    }

    fn lines(&self) -> io::Result<impl Iterator<Item = io::Result<Vec<u8>>>> {
        Ok(BufReader::new(fs_err::File::open(&self.0)?.take(MOST_READ_BYTES)).split(b'\n'))
    }
}

fn write(file: &File, items: &[impl Serialize]) -> io::Result<()> {
    let mut file = BufWriter::new(file);
    for item in items {
        serde_json::to_writer(&mut file, item)?;
        file.write_all(b"\n")?;
    }
    file.flush()
}
