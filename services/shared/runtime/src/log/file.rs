//! Appends to the log and rotates it, safely beside other processes that do the same.

use std::fs::{self, File};
use std::io::{self, Write};

use vox_platform::fs::{PRIVATE, append, identity, identity_at, try_lock};

use crate::Home;

const ROTATE_AT: u64 = 4 * 1024 * 1024;
const OLD_FILES: u32 = 3;

/// Each line opens the file by name and is one append, so no writer is left holding a file
/// that was rotated away, and a line is in the file before any crash that follows it.
pub(super) struct LogFile {
    home: Home,
    program: &'static str,
    rotate_at: u64,
}

impl LogFile {
    pub(super) fn new(home: Home, program: &'static str) -> Self {
        Self { home, program, rotate_at: ROTATE_AT }
    }

    fn append(&self, text: &str) -> io::Result<()> {
        let text = vox_redact::redact_message(text.trim()).replace(vox_redact::is_control, " ");
        let (now, pid) = (jiff::Timestamp::now(), std::process::id());
        let line = format!("{now:.3} {}[{pid}] {text}\n", self.program);
        let open = || append(&self.home.log_file(), PRIVATE);
        let mut file = open().or_else(|_| self.home.folder("logs").and_then(|_| open()))?;
        file.write_all(line.as_bytes())?;
        if file.metadata()?.len() >= self.rotate_at {
            self.rotate(&file)?;
        }
        Ok(())
    }

    fn rotate(&self, full: &File) -> io::Result<()> {
        let current = self.home.log_file();
        // Whoever has the lock is rotating this file, or has done.
        let ours = identity(full)?;
        if try_lock(full).is_err() || !identity_at(&current).is_ok_and(|now| now == ours) {
            return Ok(());
        }
        let old = |age: u32| current.with_extension(format!("log.{age}"));
        for age in (1..OLD_FILES).rev() {
            let _ = fs::rename(old(age), old(age + 1));
        }
        fs::rename(&current, old(1))
    }
}

impl Write for &LogFile {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        // A log that cannot be written must not fail, or clutter, the work that it describes.
        let _ = self.append(&String::from_utf8_lossy(line));
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn writers_that_race_through_rotations_lose_no_line() {
        let scratch = tempfile::tempdir().unwrap();
        let home = Home::at(scratch.path().into());
        std::thread::scope(|scope| {
            for writer in 0..4 {
                let log = LogFile { home: home.clone(), program: "test", rotate_at: 16_000 };
                scope.spawn(move || {
                    (0..250).for_each(|n| log.append(&format!("line {writer}.{n}")).unwrap())
                });
            }
        });
        let files: Vec<_> = fs::read_dir(home.root().join("logs"))
            .unwrap()
            .map(|file| file.unwrap().path())
            .collect();
        let text: String = files.iter().map(|path| fs::read_to_string(path).unwrap()).collect();
        let lines: BTreeSet<_> =
            text.lines().map(|line| line.split_once("] ").unwrap().1).collect();
        assert!(files.len() > 1);
        assert_eq!(lines.len(), 1000);
        assert!(files.iter().all(|path| vox_platform::fs::is_private(path).unwrap()));
    }

    #[test]
    fn a_line_holds_no_secret_and_cannot_forge_another() {
        let scratch = tempfile::tempdir().unwrap();
        let home = Home::at(scratch.path().into());
        LogFile::new(home.clone(), "test").append("one\ntwo password=correct-horse-42").unwrap();
        let text = fs::read_to_string(home.log_file()).unwrap();
        assert_eq!(text.lines().count(), 1);
        assert!(!text.contains("horse"));
    }
}
