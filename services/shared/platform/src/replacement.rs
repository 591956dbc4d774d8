//! Replacing a file so that a reader, or a crash, finds the old one or the new one.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

/// How the name of a file ends while it is being written.
pub const DRAFT_ENDING: &str = ".draft";

/// How a file is to be replaced. By default only its owner may read it, and the disk is not waited for.
#[derive(Clone, Copy, Default)]
pub struct Replacement {
    mode: Option<u32>,
    is_durable: bool,
    sole_writer: Option<&'static str>,
}

impl Replacement {
    /// Waits for the disk, so that the file is whole even if the power fails.
    #[must_use]
    pub fn durable(self) -> Self {
        Self { is_durable: true, ..self }
    }

    #[must_use]
    pub fn with_mode(self, mode: u32) -> Self {
        Self { mode: Some(mode), ..self }
    }

    /// Reuses one draft, so that crashes leave no more than that. Only one writer at a time may
    /// use a `name` in a folder.
    #[must_use]
    pub fn by_sole_writer(self, name: &'static str) -> Self {
        Self { sole_writer: Some(name), ..self }
    }

    pub fn write(self, path: &Path, content: &[u8]) -> io::Result<()> {
        self.write_with(path, |mut file| file.write_all(content)).map(drop)
    }

    /// Returns the new file.
    pub fn write_with(
        self,
        path: &Path,
        fill: impl FnOnce(&File) -> io::Result<()>,
    ) -> io::Result<File> {
        let folder = path.parent().unwrap_or(Path::new("."));
        let mut draft = tempfile::Builder::new();
        let name = self.sole_writer.map(|name| format!(".{name}"));
        if let Some(name) = &name {
            let _ = std::fs::remove_file(folder.join(format!("{name}{DRAFT_ENDING}")));
            draft.prefix(name).rand_bytes(0);
        }
        let draft = draft.suffix(DRAFT_ENDING).tempfile_in(folder)?;
        // On Unix it is private already.
        if let Some(mode) = self.mode.or(cfg!(windows).then_some(crate::fs::PRIVATE)) {
            crate::fs::set_mode(draft.path(), mode)?;
        }
        fill(draft.as_file())?;
        if self.is_durable {
            draft.as_file().sync_all()?;
        }
        crate::fs::persist(draft, path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_that_fails_changes_nothing_and_one_after_a_crash_clears_up() {
        let folder = tempfile::tempdir().unwrap();
        let (path, how) = (folder.path().join("a"), Replacement::default().by_sole_writer("test"));
        std::fs::write(folder.path().join(".test.draft"), "torn").unwrap();
        how.write(&path, b"old").unwrap();
        assert_eq!(crate::fs::mode(&path).unwrap(), 0o600);

        let half =
            |mut file: &File| file.write_all(b"n").and(Err(io::ErrorKind::StorageFull.into()));
        assert!(how.write_with(&path, half).is_err());
        assert_eq!(std::fs::read(&path).unwrap(), b"old");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
}
