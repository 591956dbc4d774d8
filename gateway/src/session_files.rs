//! Folders with a file for each session, through which its hooks remember.

use std::path::{Path, PathBuf};
use std::time::Duration;

const EXTENSION: &str = "v1";

/// A session's id is a host's to choose, so it is never part of a path.
pub(crate) fn path(folder: &Path, session: &str) -> PathBuf {
    folder.join(vox_proto::prompt::fingerprint(session)).with_extension(EXTENSION)
}

/// Removes the files of sessions that were killed.
pub(crate) fn sweep(folder: &Path, lifetime: Duration) {
    for file in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        remove_if_older(&file.path(), lifetime);
    }
}

pub(crate) fn remove_if_older(path: &Path, lifetime: Duration) {
    let written = path.metadata().and_then(|about| about.modified());
    if written.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > lifetime)) {
        let _ = std::fs::remove_file(path);
    }
}
