//! Reading and replacing the small text files that people also edit by hand.

use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind, Read};
use std::path::Path;
use std::time::{Duration, Instant};

pub use vox_platform::fs::{PRIVATE, SHARED};
use vox_platform::{RealPath, Replacement};

const LIMIT: u64 = 1024 * 1024;
/// A writer that has frozen must not hang every other.
const LOCK_TIMEOUT: Duration = Duration::from_secs(15);
const BETWEEN_TRIES: Duration = Duration::from_millis(2);

/// A file's text, and whether all of it could be read.
#[derive(Default)]
pub struct Decoded {
    /// Each byte that is not UTF-8 has become U+FFFD.
    pub text: String,
    pub trouble: Option<NotUtf8>,
}

/// Ends a sentence that begins with a file's name. The number is that of the first such line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("is not UTF-8 text, at line {0}. Save it as UTF-8")]
pub struct NotUtf8(usize);

impl Decoded {
    /// From UTF-8, or what a byte order mark says. Its lines end in LF or CRLF.
    pub fn new(bytes: &[u8]) -> Self {
        let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
        // Beside other line ends, a CR is a stray character that a reader may have to refuse.
        let text = if text.contains('\n') { text.into_owned() } else { text.replace('\r', "\n") };
        // UTF-16 with no mark passes for UTF-8 that is full of NULs.
        let is_bad = |c| c == '\0' || (is_damaged && c == char::REPLACEMENT_CHARACTER);
        let trouble = text.find(is_bad).map(|at| NotUtf8(text[..at].matches('\n').count() + 1));
        Self { text, trouble }
    }

    /// The text, if none of it is lost. `name` says where it came from.
    pub fn whole(self, name: impl std::fmt::Display) -> io::Result<String> {
        match self.trouble {
            Some(trouble) => {
                Err(io::Error::new(ErrorKind::InvalidData, format!("{name} {trouble}")))
            }
            None => Ok(self.text),
        }
    }
}

/// The text of a file that people write, or `None` if there is no such file. It must be UTF-8.
pub fn read_whole(path: &Path) -> io::Result<Option<String>> {
    read_decoded(path)?.map(|decoded| decoded.whole(path.display())).transpose()
}

/// As much of a file's text as can be read, for a file that is Vox's own or is only searched.
pub fn read(path: &Path) -> io::Result<Option<String>> {
    Ok(read_decoded(path)?.map(|decoded| decoded.text))
}

/// `None` if there is no such file. The limit is 1 MiB.
pub fn read_decoded(path: &Path) -> io::Result<Option<Decoded>> {
    let refuse = |why: &str| io::Error::other(format!("{} {why}", path.display()));
    match fs_err::metadata(path) {
        // Opening a pipe would wait for ever.
        Ok(found) if !found.is_file() => return Err(refuse("is not a plain file")),
        Ok(_) => {}
        Err(e) if matches!(e.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        Err(e) => return Err(e),
    }
    let mut bytes = Vec::new();
    fs_err::File::open(path)?.take(LIMIT + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > LIMIT {
        return Err(refuse("is over the limit of 1 MiB for a settings file"));
    }
    Ok(Some(Decoded::new(&bytes)))
}

/// As much of the text as can be read.
pub fn decode(bytes: &[u8]) -> String {
    Decoded::new(bytes).text
}

/// Replaces the file with what `change` makes of its text, atomically and one writer at a time.
///
/// An existing file keeps its permissions, and a link keeps pointing at it. Returns whether
/// anything changed.
pub fn update<E: From<io::Error>>(
    path: &Path,
    mode: u32,
    change: impl FnOnce(&str) -> Result<String, E>,
) -> Result<bool, E> {
    let path = path.real_path().unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().unwrap_or(Path::new("."));
    fs_err::create_dir_all(folder)?;
    // The folder is what is locked, as the file is about to be replaced and a lock file would litter.
    let _lock = take_turn(folder)?;

    let before = read(&path)?.unwrap_or_default();
    let after = change(&before)?;
    if after == before {
        return Ok(false);
    }
    if before.contains(char::REPLACEMENT_CHARACTER) {
        let why = format!(
            "{} is not UTF-8, so changing it would damage it. Save it as UTF-8",
            path.display()
        );
        return Err(io::Error::other(why).into());
    }
    let mode = vox_platform::fs::mode(&path).unwrap_or(mode);
    let how = Replacement::default().with_mode(mode).durable().by_sole_writer("vox");
    how.write(&path, after.as_bytes()).map_err(|error| {
        io::Error::new(error.kind(), format!("Cannot write {}: {error}", path.display()))
    })?;
    Ok(true)
}

/// Holds off every other writer in `folder` until it is dropped.
pub fn take_turn(folder: &Path) -> io::Result<File> {
    wait_for_turn(folder, LOCK_TIMEOUT)
}

fn wait_for_turn(folder: &Path, time_limit: Duration) -> io::Result<File> {
    let (lock, start) = (vox_platform::fs::folder_lock(folder)?, Instant::now());
    while start.elapsed() < time_limit {
        match vox_platform::fs::try_lock(&lock) {
            Err(TryLockError::WouldBlock) => std::thread::sleep(BETWEEN_TRIES),
            locked => return Ok(locked.map(|()| lock)?),
        }
    }
    let folder = folder.display();
    Err(io::Error::other(format!("Another Vox is stuck writing in {folder}. End it and try again")))
}

/// The line ending that `text` uses, so that added lines match.
pub fn line_ending(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// A value as typed after its key, less its quotes and any comment.
pub fn unquote(typed: &str) -> &str {
    let typed = typed.trim();
    for (open, close) in [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')] {
        if let Some((inside, _)) = typed.strip_prefix(open).and_then(|rest| rest.split_once(close))
        {
            return inside;
        }
    }
    let comment =
        typed.match_indices('#').find(|(at, _)| *at == 0 || typed[..*at].ends_with([' ', '\t']));
    comment.map_or(typed, |(at, _)| typed[..at].trim_end())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_past_the_limit_is_refused_by_name() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("big");
        fs_err::write(&path, vec![b'#'; LIMIT as usize + 1]).unwrap();
        assert!(read(&path).unwrap_err().to_string().contains("1 MiB"));
    }

    #[test]
    fn racing_writers_lose_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("list");
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| {
                    update(&path, PRIVATE, |text| io::Result::Ok(format!("{text}x"))).unwrap()
                });
            }
        });
        assert_eq!(read(&path).unwrap().unwrap(), "x".repeat(8));
    }

    #[test]
    fn a_file_that_is_not_utf8_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("latin1");
        fs_err::write(&path, b"caf\xe9").unwrap();
        assert!(update(&path, PRIVATE, |text| io::Result::Ok(format!("{text}x"))).is_err());
        assert_eq!(fs_err::read(&path).unwrap(), b"caf\xe9");
    }

    #[test]
    fn a_frozen_writer_is_given_up_on_and_what_a_killed_one_left_is_cleared() {
        let folder = tempfile::tempdir().unwrap();
        let frozen = wait_for_turn(folder.path(), LOCK_TIMEOUT).unwrap();
        let refusal = wait_for_turn(folder.path(), 5 * BETWEEN_TRIES).unwrap_err();
        assert!(refusal.to_string().contains("stuck"), "{refusal}");

        std::fs::write(folder.path().join(".vox.draft"), "torn").unwrap();
        drop(frozen);
        update(&folder.path().join("list"), PRIVATE, |_| io::Result::Ok("x".into())).unwrap();
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }

    #[test]
    fn the_first_line_that_is_not_utf8_is_named() {
        let trouble = |bytes: &[u8]| Decoded::new(bytes).trouble;
        assert_eq!(trouble(b"one\r\ncaf\xe9\r\n\x93"), Some(NotUtf8(2)));
        assert_eq!(trouble(b"a\0b\0"), Some(NotUtf8(1)));
        assert_eq!([trouble(b"\xff\xfea\0"), trouble("caf\u{fffd}".as_bytes())], [None, None]);
    }
}
