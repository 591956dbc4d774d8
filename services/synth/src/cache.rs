//! Pieces of speech on disk, within a size, the least recently used going first.
//!
//! Everything here blocks on the file system. Trouble with the cache never stops speech.

mod format;
#[cfg(test)]
mod tests;

use std::io::{self, Read};
use std::path::PathBuf;
use std::time::SystemTime;

use parking_lot::Mutex;
use vox_platform::{DRAFT_ENDING, Replacement};
use vox_proto::synth::{CacheStatus, ClearCacheResponse};
use vox_runtime::{Fault, Home};
use vox_settings::keys;

use crate::chunk::Chunk;
pub(crate) use format::Key;

const FOLDER: &str = "cache";
/// What punt-vox kept in the same folder.
const LEGACY: &str = ".mp3";
const MIB: u64 = 1024 * 1024;
const LARGEST_FILE: u64 = 64 * MIB;

pub(crate) struct Cache {
    home: Home,
    /// Held by whoever changes the folder. Readers take no lock.
    index: Mutex<Index>,
}

#[derive(Default)]
struct Index {
    /// At least the folder's size, once it has been measured.
    size_bytes: Option<u64>,
    /// Why the last piece was not kept.
    trouble: Option<Fault>,
}

struct Entry {
    path: PathBuf,
    size_bytes: u64,
    used: SystemTime,
}

impl Cache {
    pub(crate) fn new(home: &Home) -> Self {
        Self { home: home.clone(), index: Mutex::default() }
    }

    pub(crate) fn get(&self, key: &Key) -> Option<Vec<Chunk>> {
        let path = self.folder().join(key.file_name());
        if !path.is_file() || self.limit_bytes() == 0 {
            return None;
        }
        let file = std::fs::File::open(&path).ok()?;
        let mut bytes = Vec::new();
        (&file).take(LARGEST_FILE).read_to_end(&mut bytes).ok()?;
        let chunks = format::decode(key, bytes.into());
        if chunks.is_some() {
            drop(vox_platform::fs::touch(&path));
        } else {
            tracing::info!("a damaged cache file is being replaced");
            drop(std::fs::remove_file(path));
        }
        chunks
    }

    /// `may_keep` is asked under the lock that [`Self::forget`] takes, so nothing slips past that.
    pub(crate) fn put(&self, key: &Key, chunks: &[Chunk], may_keep: impl FnOnce() -> bool) {
        let (bytes, limit) = (format::encode(key, chunks), self.limit_bytes());
        let size = bytes.len() as u64;
        let mut index = self.index.lock();
        if size <= limit.min(LARGEST_FILE) && may_keep() {
            index.trouble = self.write(key, &bytes).err().map(Fault::from);
            index.size_bytes = index.size_bytes.map(|before| before + size);
        }
        if index.size_bytes.is_none_or(|size| size > limit) {
            self.trim(&mut index, limit);
        }
    }

    /// Removes all that one model made.
    pub(crate) fn forget(&self, provider: &str, model: &str) {
        let (prefix, _changing) = (format::name_prefix(provider, model), self.index.lock());
        for entry in self.entries(|name| name.starts_with(&prefix)) {
            drop(std::fs::remove_file(entry.path));
        }
    }

    pub(crate) fn clear(&self) -> Result<ClearCacheResponse, Fault> {
        let mut index = self.index.lock();
        index.size_bytes = None;
        let mut removed = ClearCacheResponse::default();
        for entry in self.entries(|name| name.ends_with(format::SUFFIX) || name.ends_with(LEGACY)) {
            match fs_err::remove_file(&entry.path) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error.into()),
                _ => removed.entries += 1,
            }
            removed.size_bytes += entry.size_bytes;
        }
        Ok(removed)
    }

    /// Also applies a limit that has been lowered.
    pub(crate) fn status(&self) -> (CacheStatus, Option<Fault>) {
        let limit_bytes = self.limit_bytes();
        let mut index = self.index.lock();
        let (entries, size_bytes) = self.trim(&mut index, limit_bytes);
        let path = self.folder().display().to_string();
        (CacheStatus { entries, size_bytes, limit_bytes, path }, index.trouble.clone())
    }

    /// There is no fsync: a file that a crash tears fails its checksum.
    fn write(&self, key: &Key, bytes: &[u8]) -> io::Result<()> {
        Replacement::default().write(&self.home.folder(FOLDER)?.join(key.file_name()), bytes)
    }

    /// Returns how many entries are left, and their size.
    fn trim(&self, index: &mut Index, limit: u64) -> (u64, u64) {
        // Drafts are written under the lock, so these were left by a crash.
        for draft in self.entries(|name| name.ends_with(DRAFT_ENDING)) {
            drop(std::fs::remove_file(draft.path));
        }
        let mut entries = self.entries(|name| name.ends_with(format::SUFFIX));
        entries.sort_by_key(|entry| entry.used);
        let mut count = entries.len() as u64;
        let mut size: u64 = entries.iter().map(|entry| entry.size_bytes).sum();
        // Room is made for more than one, so that a full cache is not measured every sentence.
        let target = if size > limit { limit / 10 * 9 } else { limit };
        for entry in entries {
            if size > target && std::fs::remove_file(entry.path).is_ok() {
                (count, size) = (count - 1, size - entry.size_bytes);
            }
        }
        index.size_bytes = Some(size);
        (count, size)
    }

    fn entries(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<Entry> {
        let listing = std::fs::read_dir(self.folder()).into_iter().flatten().flatten();
        listing
            .filter(|entry| entry.file_name().to_str().is_some_and(&is_wanted))
            .filter_map(|entry| {
                let found = entry.metadata().ok().filter(|found| found.is_file())?;
                let used = found.modified().ok()?;
                Some(Entry { path: entry.path(), size_bytes: found.len(), used })
            })
            .collect()
    }

    fn folder(&self) -> PathBuf {
        self.home.root().join(FOLDER)
    }

    fn limit_bytes(&self) -> u64 {
        u64::from(self.home.settings().get(&keys::CACHE_MB)) * MIB
    }
}
