//! Numbers a session's events. Each hook is a process of its own, so the count is a file in `run/counts/`.

use std::fs::TryLockError;
use std::io::{self, Read};
use std::time::{Duration, SystemTime};

use vox_platform::fs::ReadWriteAt;
use vox_runtime::Home;

use crate::session_files;

const FOLDER: &str = "run/counts";
/// A hook that froze with the lock must not hold up the agent.
const TRIES: u32 = 200;
const RETRY_DELAY: Duration = Duration::from_millis(1);

/// The series and the number of the session's next event. Its last closes the count.
pub(super) fn next(home: &Home, session: &str, is_last: bool, days: u32) -> io::Result<(u64, u64)> {
    let folder = home.folder(FOLDER)?;
    let path = session_files::path(&folder, session);
    let lifetime = Duration::from_secs(u64::from(days) * 24 * 3600);
    // By then the store has forgotten the session, and would take its earlier numbers for losses.
    session_files::remove_if_older(&path, lifetime);
    let mut file = fs_err::File::options().read(true).write(true).create(true).open(&path)?;
    lock(&file)?;
    let mut before = String::new();
    file.read_to_string(&mut before)?;
    let (series, number) = parse(&before).unwrap_or_else(|| {
        session_files::sweep(&folder, lifetime);
        (SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u64, 0)
    });
    let number = number.saturating_add(1);
    file.file().write_all_at(format!("{series} {number}\n").as_bytes(), 0)?;
    if is_last {
        fs_err::remove_file(&path)?;
    }
    Ok((series, number))
}

fn parse(count: &str) -> Option<(u64, u64)> {
    let (series, number) = count.lines().next()?.split_once(' ')?;
    Some((series.parse().ok()?, number.parse().ok()?))
}

fn lock(file: &fs_err::File) -> io::Result<()> {
    for _ in 0..TRIES {
        match file.file().try_lock() {
            Err(TryLockError::WouldBlock) => std::thread::sleep(RETRY_DELAY),
            locked => return locked.map_err(Into::into),
        }
    }
    Err(io::Error::other(format!("another hook is holding {}", file.path().display())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_event_closes_the_count_and_a_resumed_session_begins_another() {
        let scratch = tempfile::tempdir().unwrap();
        let home = Home::at(scratch.path().into());
        let [first, last, resumed] =
            [false, true, false].map(|is_last| next(&home, "a", is_last, 7).unwrap());
        assert_eq!((first.1, last, resumed.1), (1, (first.0, 2), 1));
        assert!(resumed.0 > first.0);
        assert_eq!(next(&home, "b", false, 7).unwrap().1, 1);
    }

    #[test]
    fn a_count_that_the_first_release_stored_goes_on() {
        let scratch = tempfile::tempdir().unwrap();
        let home = Home::at(scratch.path().into());
        let path = home.folder("run/counts").unwrap().join("89d7ed7f996f1d41.v1");
        fs_err::write(path, "1798219568000000 4\n").unwrap();
        assert_eq!(next(&home, "first", false, 7).unwrap(), (1_798_219_568_000_000, 5));
    }
}
