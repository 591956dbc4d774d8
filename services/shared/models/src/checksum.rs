//! Compares a file on disk with what the catalog pins.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use md5::Md5;
use sha2::{Digest, Sha256};

use crate::{Error, ModelFile};

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Condition {
    Whole,
    Missing,
    Damaged,
}

pub(crate) fn has_pinned_size(path: &Path, pinned: &ModelFile) -> bool {
    path.metadata().is_ok_and(|found| found.is_file() && found.len() == pinned.size_bytes)
}

/// Reads the whole file, unless its size already gives it away.
pub(crate) fn inspect(path: &Path, pinned: &ModelFile) -> Result<Condition, Error> {
    if !path.try_exists().map_err(Error::at(path))? {
        return Ok(Condition::Missing);
    }
    let digest = if pinned.checksum.len() == 2 * Md5::output_size() {
        digest::<Md5>
    } else {
        digest::<Sha256>
    };
    if has_pinned_size(path, pinned) && digest(path).map_err(Error::at(path))? == pinned.checksum {
        Ok(Condition::Whole)
    } else {
        Ok(Condition::Damaged)
    }
}

fn digest<D: Digest>(path: &Path) -> io::Result<String> {
    let mut reader = BufReader::with_capacity(256 * 1024, File::open(path)?);
    let mut hasher = D::new();
    loop {
        let block = reader.fill_buf()?;
        if block.is_empty() {
            return Ok(hex::encode(hasher.finalize()));
        }
        hasher.update(block);
        let length = block.len();
        reader.consume(length);
    }
}
