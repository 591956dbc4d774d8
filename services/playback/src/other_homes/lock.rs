//! A file lock that never waits, and that a frozen holder cannot keep.

use std::fs::{File, TryLockError};
use std::time::{Duration, Instant, SystemTime};

use vox_platform::fs::{self, ReadWriteAt};

/// A holder touches the file this often,
const HEARTBEAT: Duration = Duration::from_millis(500);
/// and one that has not for this long is stopped, so its sound has run out.
const FROZEN_AFTER: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Shared,
    Alone,
}

pub(super) struct Lock {
    pub(super) file: File,
    held: Option<Mode>,
    touched: Option<Instant>,
    /// The file's time while another has it, and since when it has stood.
    blocked: Option<(Option<SystemTime>, Instant)>,
}

impl Lock {
    pub(super) fn new(file: File) -> Self {
        Self { file, held: None, touched: None, blocked: None }
    }

    /// Takes it or keeps it, or with `None` lets it go. Returns whether to act as its holder.
    pub(super) fn hold(&mut self, mode: Option<Mode>, now: Instant) -> bool {
        if self.held.take_if(|held| Some(*held) != mode).is_some() {
            fs::unlock(&self.file).ok();
        }
        let Some(mode) = mode else { return false };
        if self.held.is_none() && !self.take(mode) {
            return self.is_frozen(now);
        }
        self.held = Some(mode);
        if self.touched.is_none_or(|touched| now - touched >= HEARTBEAT) {
            self.touched = Some(now);
            self.file.set_modified(SystemTime::now()).ok();
        }
        true
    }

    /// Whether another holds it alone.
    pub(super) fn is_taken(&mut self, now: Instant) -> bool {
        if self.held.is_some() {
            return false;
        }
        if self.take(Mode::Shared) {
            fs::unlock(&self.file).ok();
            return false;
        }
        !self.is_frozen(now)
    }

    pub(super) fn write(&self, note: &[u8]) {
        self.file.write_all_at(note, 0).ok();
        // A new time would pass for a sign of life from a holder that is frozen.
        if let Some((Some(time), _)) = self.blocked {
            self.file.set_modified(time).ok();
        }
    }

    /// A file system with no locks must not keep Vox silent.
    fn take(&mut self, mode: Mode) -> bool {
        let tried = match mode {
            Mode::Shared => fs::try_lock_shared(&self.file),
            Mode::Alone => fs::try_lock(&self.file),
        };
        let is_free = !matches!(tried, Err(TryLockError::WouldBlock));
        self.blocked = self.blocked.filter(|_| !is_free);
        is_free
    }

    fn is_frozen(&mut self, now: Instant) -> bool {
        let time = self.file.metadata().and_then(|it| it.modified()).ok();
        let blocked = self.blocked.filter(|(seen, _)| *seen == time).unwrap_or((time, now));
        self.blocked = Some(blocked);
        now - blocked.1 >= FROZEN_AFTER
    }
}
