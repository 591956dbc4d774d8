//! Reading that stays inside a store, and writing that is whole or absent.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::TempDir;
use vox_platform::Replacement;
use vox_runtime::Fault;
use vox_runtime::transfer::bare;

const DRAFTS: &str = ".drafts";
/// No write takes this long, so a draft of this age was left by a crash.
const ABANDONED: Duration = Duration::from_secs(24 * 3600);

/// Opens a plain file of `folder`. It follows no link and waits on no pipe.
pub(crate) fn open(folder: &Path, name: &str) -> io::Result<File> {
    let name = bare(name).map_err(|_| io::Error::other("it is not a bare name"))?;
    let file = vox_platform::fs::open_inside(folder, name)?;
    if !file.metadata()?.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    Ok(file)
}

pub(super) fn read_json<T: DeserializeOwned>(
    folder: &Path,
    name: &str,
    most_mib: u64,
) -> io::Result<T> {
    let (mut bytes, limit) = (Vec::with_capacity(4096), most_mib << 20);
    open(folder, name)?.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        return Err(io::Error::other(format!("it is over the limit of {most_mib} MiB")));
    }
    serde_json::from_str(&vox_settings::file::Decoded::new(&bytes).whole("it")?)
        .map_err(io::Error::other)
}

/// Replaces a JSON file atomically.
pub(crate) fn replace(
    folder: &Path,
    name: &str,
    mode: u32,
    content: &impl Serialize,
) -> Result<(), Fault> {
    let write = || {
        let text = serde_json::to_string_pretty(content)? + "\n";
        Replacement::default().with_mode(mode).durable().write(&folder.join(name), text.as_bytes())
    };
    let named = |error: io::Error| {
        let message = format!("Cannot write {name} in {}: {error}", folder.display());
        io::Error::new(error.kind(), message)
    };
    Ok(write().map_err(named)?)
}

/// A hidden folder in `store`, from which a finished file or album is renamed into place.
pub(super) fn draft(store: &Path) -> Result<TempDir, Fault> {
    let drafts = store.join(DRAFTS);
    if drafts.is_symlink() {
        fs_err::remove_file(&drafts)?;
    }
    fs_err::create_dir_all(&drafts)?;
    for entry in fs_err::read_dir(&drafts)?.flatten() {
        let age = entry.metadata().and_then(|found| found.modified()).map(|time| time.elapsed());
        if matches!(age, Ok(Ok(age)) if age > ABANDONED) {
            fs_err::remove_dir_all(entry.path()).ok();
        }
    }
    Ok(tempfile::tempdir_in(drafts)?)
}
