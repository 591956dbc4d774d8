//! Files: who may read them, and opening, locking or moving them safely.

use std::fs::{DirBuilder, File, OpenOptions, Permissions, TryLockError};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
pub use std::os::unix::fs::{FileExt as ReadWriteAt, symlink};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rustix::fs::{CWD, Mode, OFlags, RenameFlags};
use rustix::process::geteuid;
use tempfile::NamedTempFile;

/// Only its owner may read a new file.
pub const PRIVATE: u32 = 0o600;
/// Anyone may read a new file.
pub const SHARED: u32 = 0o644;
/// Follows "is open to other users."
pub const HOW_TO_MAKE_PRIVATE: &str = "Run `chmod 600` on it.";

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs_err::set_permissions(path, Permissions::from_mode(mode))
}

/// For temporary files and folders that get `mode`, less the umask.
pub fn temporary(mode: u32) -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.permissions(Permissions::from_mode(mode));
    builder
}

pub fn mode(path: &Path) -> io::Result<u32> {
    Ok(path.metadata()?.mode() & 0o7777)
}

pub fn is_private(path: &Path) -> io::Result<bool> {
    Ok(mode(path)? & 0o077 == 0)
}

/// Whether it is this user's and no link, and not everyone may change it.
pub fn is_own_folder(path: &Path) -> io::Result<bool> {
    let about = path.symlink_metadata()?;
    Ok(about.is_dir() && about.uid() == geteuid().as_raw() && about.mode() & 0o002 == 0)
}

/// Tells a file from one that has taken its name.
pub fn identity(file: &File) -> io::Result<(u64, u64)> {
    file.metadata().map(|about| (about.dev(), about.ino()))
}

pub fn identity_at(path: &Path) -> io::Result<(u64, u64)> {
    path.metadata().map(|about| (about.dev(), about.ino()))
}

/// Makes any missing folders, for the user alone to enter.
pub fn make_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// The same for all of a user's processes, which `$TMPDIR` is not. Check whose it is before use.
pub fn user_temp_folder() -> PathBuf {
    format!("/tmp/vox-{}", geteuid().as_raw()).into()
}

/// Opens a file for adding to its end. A new one gets `mode`.
pub fn append(path: &Path, mode: u32) -> io::Result<File> {
    let opened = OpenOptions::new().create(true).append(true).mode(mode).open(path);
    opened.map_err(|it| io::Error::new(it.kind(), format!("Cannot open {}: {it}", path.display())))
}

/// Opens or makes a private file to read and write. It follows no link.
pub fn open_shared(path: &Path) -> io::Result<File> {
    let flags = OFlags::RDWR | OFlags::CREATE | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    Ok(rustix::fs::open(path, flags, Mode::RUSR | Mode::WUSR)?.into())
}

/// Opens a file of `folder` to read. It follows no link and waits on no pipe.
pub fn open_inside(folder: &Path, name: &str) -> io::Result<File> {
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let opened = rustix::fs::open(folder, flags | OFlags::DIRECTORY, Mode::empty())
        .and_then(|folder| rustix::fs::openat(folder, name, flags, Mode::empty()));
    match opened {
        Err(rustix::io::Errno::LOOP) => Err(io::Error::other("it is a symbolic link")),
        opened => Ok(opened?.into()),
    }
}

/// Fails if something is at `to`, or if the file system cannot promise that nothing is.
pub fn rename_without_replacing(from: &Path, to: &Path) -> io::Result<()> {
    Ok(rustix::fs::renameat_with(CWD, from, CWD, to, RenameFlags::NOREPLACE)?)
}

/// Puts `draft` in the place of `path`, even if that is being read.
pub fn persist(draft: NamedTempFile, path: &Path) -> io::Result<File> {
    Ok(draft.persist(path)?)
}

/// Waits until the file is on the disk.
pub fn flush(path: &Path) -> io::Result<()> {
    fs_err::File::open(path)?.sync_all()
}

/// Makes now the time of its last change.
pub fn touch(path: &Path) -> io::Result<()> {
    File::open(path)?.set_modified(SystemTime::now())
}

/// What to lock in order to lock `folder`.
pub fn folder_lock(folder: &Path) -> io::Result<File> {
    fs_err::File::open(folder).map(fs_err::File::into_file)
}

/// Others can still read and write the file.
pub fn try_lock(file: &File) -> Result<(), TryLockError> {
    file.try_lock()
}

pub fn try_lock_shared(file: &File) -> Result<(), TryLockError> {
    file.try_lock_shared()
}

pub fn unlock(file: &File) -> io::Result<()> {
    file.unlock()
}
