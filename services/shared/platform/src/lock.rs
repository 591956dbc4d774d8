//! Files that one live process holds, with a note in them for others to read.

use std::io;
use std::path::Path;
use std::time::Duration;

use crate::fs;

/// Looking at a lock takes it for an instant, so taking one allows for a few looks.
const TRIES: u32 = 10;
const BETWEEN_TRIES: Duration = Duration::from_millis(10);

/// The file, empty and held until it is dropped, or `None` if another process holds it.
pub async fn take(path: &Path) -> io::Result<Option<fs_err::File>> {
    let lock = fs_err::OpenOptions::new().create(true).truncate(false).write(true).open(path)?;
    for _ in 0..TRIES {
        if fs::try_lock(lock.file()).is_ok() {
            lock.set_len(0)?;
            return Ok(Some(lock));
        }
        tokio::time::sleep(BETWEEN_TRIES).await;
    }
    Ok(None)
}

/// What its holder wrote in it. A note that a dead process left does not count.
pub fn held(path: &Path) -> Option<String> {
    let lock = std::fs::File::open(path).ok()?;
    match fs::try_lock_shared(&lock) {
        Err(std::fs::TryLockError::WouldBlock) => io::read_to_string(lock).ok(),
        // Windows may keep the lock of a closed file for a while.
        _ => fs::unlock(&lock).ok().and(None),
    }
}
