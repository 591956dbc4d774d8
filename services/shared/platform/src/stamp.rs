//! Telling that a file has changed without reading it.

use std::path::Path;
use std::time::SystemTime;

/// Differs once the file is edited or replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub size_bytes: u64,
    inode: u64,
    modified: (u64, u32),
}

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        let found = path.metadata().ok()?;
        let since =
            found.modified().ok()?.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        let modified = (since.as_secs(), since.subsec_nanos());
        Some(Self {
            size_bytes: found.len(),
            inode: crate::fs::identity_at(path).ok()?.1,
            modified,
        })
    }
}
