//! Files: who may read them, and opening, locking or moving them safely.
//!
//! Windows has no modes. One that shuts others out becomes an access list that names only the user,
//! and with any other a file takes its folder's list.

use std::fs::{File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind};
use std::os::windows::fs::{FileExt, OpenOptionsExt, symlink_dir, symlink_file};
use std::os::windows::io::AsRawHandle;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;
use windows_sys::Win32::Foundation::{
    ERROR_INVALID_FUNCTION, ERROR_LOCK_VIOLATION, ERROR_NOT_SUPPORTED, ERROR_SHARING_VIOLATION,
};
use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, FILE_FLAG_BACKUP_SEMANTICS, FILE_READ_ATTRIBUTES,
    FILE_WRITE_ATTRIBUTES, GetFileInformationByHandle, LOCKFILE_EXCLUSIVE_LOCK,
    LOCKFILE_FAIL_IMMEDIATELY, LockFileEx, MoveFileExW, READ_CONTROL, UnlockFile, WRITE_DAC,
};
use windows_sys::Win32::System::IO::OVERLAPPED;

use super::access::{self, ADMINISTRATORS, SYSTEM};
use super::{checked, has_code, wide};

/// Only its owner may read a new file.
pub const PRIVATE: u32 = 0o600;
/// Anyone who may read its folder's files may read a new file.
pub const SHARED: u32 = 0o644;
/// Follows "is open to other users."
pub const HOW_TO_MAKE_PRIVATE: &str = "Remove them under Security in its Properties.";

/// A lock keeps others from reading what it covers. So it covers one byte, this many times 4 GiB in.
const LOCKED_BYTE: u32 = 1 << 30;
/// A virus scanner holds a new file for a moment.
const RENAME_TIMEOUT: Duration = Duration::from_secs(1);

/// Unlike on Unix, these move the file's own position.
pub trait ReadWriteAt {
    fn read_at(&self, buffer: &mut [u8], at: u64) -> io::Result<usize>;
    fn read_exact_at(&self, buffer: &mut [u8], at: u64) -> io::Result<()>;
    fn write_all_at(&self, bytes: &[u8], at: u64) -> io::Result<()>;
}

impl ReadWriteAt for File {
    fn read_at(&self, buffer: &mut [u8], at: u64) -> io::Result<usize> {
        self.seek_read(buffer, at)
    }

    fn read_exact_at(&self, buffer: &mut [u8], at: u64) -> io::Result<()> {
        let mut done = 0;
        while done < buffer.len() {
            match self.seek_read(&mut buffer[done..], at + done as u64)? {
                0 => return Err(ErrorKind::UnexpectedEof.into()),
                count => done += count,
            }
        }
        Ok(())
    }

    fn write_all_at(&self, bytes: &[u8], at: u64) -> io::Result<()> {
        let mut done = 0;
        while done < bytes.len() {
            match self.seek_write(&bytes[done..], at + done as u64)? {
                0 => return Err(ErrorKind::WriteZero.into()),
                count => done += count,
            }
        }
        Ok(())
    }
}

/// It needs Developer Mode, or an administrator.
pub fn symlink(target: impl AsRef<Path>, link: impl AsRef<Path>) -> io::Result<()> {
    let is_folder = link.as_ref().with_file_name(target.as_ref()).is_dir();
    if is_folder { symlink_dir(target, link) } else { symlink_file(target, link) }
}

/// Opens a file or a folder for something other than its content.
fn open_for(rights: u32, path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    options.access_mode(rights | FILE_READ_ATTRIBUTES).custom_flags(FILE_FLAG_BACKUP_SEMANTICS);
    options.open(path)
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    if mode & 0o077 != 0 {
        return Ok(());
    }
    match access::keep_for_user(open_for(READ_CONTROL | WRITE_DAC, path)?, path.is_dir()) {
        // Some file systems have no access lists.
        Err(it) if has_code(&it, ERROR_NOT_SUPPORTED) || has_code(&it, ERROR_INVALID_FUNCTION) => {
            Ok(())
        }
        set => set,
    }
}

/// For temporary files and folders. Here they take the list of the folder that they are made in.
pub fn temporary(_mode: u32) -> tempfile::Builder<'static, 'static> {
    tempfile::Builder::new()
}

pub fn mode(path: &Path) -> io::Result<u32> {
    Ok(if admits_only_user_and(&[SYSTEM], path)? { PRIVATE } else { SHARED })
}

/// Administrators do not count, as root does not on Unix.
pub fn is_private(path: &Path) -> io::Result<bool> {
    admits_only_user_and(&[SYSTEM, ADMINISTRATORS], path)
}

fn admits_only_user_and(others: &[&str], path: &Path) -> io::Result<bool> {
    let (admitted, user) = (access::admitted(open_for(READ_CONTROL, path)?)?, access::user()?);
    Ok(admitted.iter().all(|it| it == user || others.contains(&it.as_str())))
}

/// Whether it is no link, and other users may not change it.
pub fn is_own_folder(path: &Path) -> io::Result<bool> {
    Ok(path.symlink_metadata()?.is_dir() && is_private(path)?)
}

/// Tells a file from one that has taken its name.
pub fn identity(file: &File) -> io::Result<(u64, u64)> {
    let mut about = BY_HANDLE_FILE_INFORMATION::default();
    // SAFETY: the handle is open, and `about` is of the type that is written.
    checked(unsafe { GetFileInformationByHandle(file.as_raw_handle(), &mut about) })?;
    let index = u64::from(about.nFileIndexHigh) << 32 | u64::from(about.nFileIndexLow);
    Ok((about.dwVolumeSerialNumber.into(), index))
}

pub fn identity_at(path: &Path) -> io::Result<(u64, u64)> {
    identity(&open_for(0, path)?)
}

/// Makes any missing folders, for the user alone to enter.
pub fn make_private_folder(path: &Path) -> io::Result<()> {
    let missing = path.ancestors().take_while(|it| !it.as_os_str().is_empty() && !it.is_dir());
    for folder in Vec::from_iter(missing).into_iter().rev() {
        match std::fs::create_dir(folder) {
            Err(error) if !folder.is_dir() => return Err(error),
            _ => set_mode(folder, PRIVATE)?,
        }
    }
    Ok(())
}

/// The same for all of a user's processes, which `%TEMP%` is not. Check whose it is before use.
pub fn user_temp_folder() -> PathBuf {
    dirs::data_local_dir().map_or_else(std::env::temp_dir, |it| it.join("Temp")).join("vox-user")
}

/// Opens a file for adding to its end. A new one gets `mode`.
pub fn append(path: &Path, mode: u32) -> io::Result<File> {
    let is_new = !path.exists();
    // Only a file that is open to read can be locked.
    let opened = OpenOptions::new().create(true).read(true).append(true).open(path);
    let opened =
        opened.and_then(|it| if is_new { set_mode(path, mode).and(Ok(it)) } else { Ok(it) });
    opened.map_err(|it| io::Error::new(it.kind(), format!("Cannot open {}: {it}", path.display())))
}

/// Opens or makes a file to read and write, in a private folder. It follows no link.
pub fn open_shared(path: &Path) -> io::Result<File> {
    refuse_link(path)?;
    OpenOptions::new().create(true).truncate(false).read(true).write(true).open(path)
}

/// Opens a file of `folder` to read. It follows no link.
pub fn open_inside(folder: &Path, name: &str) -> io::Result<File> {
    // Either would lead to another folder.
    if name.contains([':', '\\']) {
        return Err(ErrorKind::InvalidFilename.into());
    }
    let path = folder.join(name);
    refuse_link(folder).and(refuse_link(&path))?;
    File::open(path)
}

/// Not by a flag at opening, which would also keep OneDrive from fetching a file.
fn refuse_link(path: &Path) -> io::Result<()> {
    if path.is_symlink() { Err(io::Error::other("it is a symbolic link")) } else { Ok(()) }
}

/// Fails if something is at `to`.
pub fn rename_without_replacing(from: &Path, to: &Path) -> io::Result<()> {
    // SAFETY: both end in a 0.
    checked(unsafe { MoveFileExW(wide(from).as_ptr(), wide(to).as_ptr(), 0) })
}

/// Puts `draft` in the place of `path`, even if that is being read.
pub fn persist(draft: NamedTempFile, path: &Path) -> io::Result<File> {
    let ((file, draft), start) = (draft.keep()?, Instant::now());
    let is_held = |error: &io::Error| {
        error.kind() == ErrorKind::PermissionDenied || has_code(error, ERROR_SHARING_VIOLATION)
    };
    loop {
        match std::fs::rename(&draft, path) {
            Ok(()) => return Ok(file),
            Err(error) if is_held(&error) && start.elapsed() < RENAME_TIMEOUT => {
                std::thread::sleep(Duration::from_millis(10));
            }
            Err(error) => {
                let _ = std::fs::remove_file(draft);
                return Err(error);
            }
        }
    }
}

/// Waits until the file is on the disk.
pub fn flush(path: &Path) -> io::Result<()> {
    fs_err::File::options().write(true).open(path)?.sync_all()
}

/// Makes now the time of its last change.
pub fn touch(path: &Path) -> io::Result<()> {
    open_for(FILE_WRITE_ATTRIBUTES, path)?.set_modified(SystemTime::now())
}

/// What to lock in order to lock `folder`. A folder takes no lock here, so it is a file elsewhere.
pub fn folder_lock(folder: &Path) -> io::Result<File> {
    let name = Sha256::digest(fs_err::canonicalize(folder)?.as_os_str().as_encoded_bytes());
    let locks = user_temp_folder();
    make_private_folder(&locks)?;
    open_shared(&locks.join(format!("{}.lock", hex::encode(&name[..16]))))
}

/// Others can still read and write the file.
pub fn try_lock(file: &File) -> Result<(), TryLockError> {
    lock(file, LOCKFILE_EXCLUSIVE_LOCK)
}

pub fn try_lock_shared(file: &File) -> Result<(), TryLockError> {
    lock(file, 0)
}

fn lock(file: &File, kind: u32) -> Result<(), TryLockError> {
    let (mut place, flags) = (OVERLAPPED::default(), kind | LOCKFILE_FAIL_IMMEDIATELY);
    place.Anonymous.Anonymous.OffsetHigh = LOCKED_BYTE;
    // SAFETY: the handle is open, and the call is over when it returns, so `place` outlives it.
    match checked(unsafe { LockFileEx(file.as_raw_handle(), flags, 0, 1, 0, &mut place) }) {
        Err(error) if has_code(&error, ERROR_LOCK_VIOLATION) => Err(TryLockError::WouldBlock),
        locked => locked.map_err(TryLockError::Error),
    }
}

pub fn unlock(file: &File) -> io::Result<()> {
    // SAFETY: the handle is open.
    checked(unsafe { UnlockFile(file.as_raw_handle(), 0, LOCKED_BYTE, 1, 0) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_private_folder_and_a_private_file_admit_only_the_user() {
        let scratch = tempfile::tempdir().unwrap();
        let (open, folder) = (scratch.path().join("open"), scratch.path().join("a/b"));
        std::fs::write(&open, "").unwrap();
        assert_eq!(mode(&open).unwrap(), SHARED);
        make_private_folder(&folder).unwrap();
        append(&folder.join("log"), PRIVATE).unwrap();
        for path in [&scratch.path().join("a"), &folder, &folder.join("log")] {
            assert_eq!(mode(path).unwrap(), PRIVATE, "{}", path.display());
        }
    }
}
