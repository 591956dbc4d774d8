//! Files: who may read them, and opening or moving them safely.

use std::fs::{DirBuilder, File, Metadata, OpenOptions, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
pub use std::os::unix::fs::{FileExt as ReadWriteAt, symlink};
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, Mode, OFlags, RenameFlags};
use rustix::process::geteuid;

/// Only its owner may read a new file.
pub const PRIVATE: u32 = 0o600;
/// Anyone may read a new file.
pub const SHARED: u32 = 0o644;

pub fn permissions(mode: u32) -> Permissions {
    Permissions::from_mode(mode)
}

pub fn mode(about: &Metadata) -> u32 {
    about.mode() & 0o7777
}

pub fn is_private(about: &Metadata) -> bool {
    about.mode() & 0o077 == 0
}

/// Whether it is this user's, and not everyone may change it.
pub fn is_own_folder(about: &Metadata) -> bool {
    about.is_dir() && about.uid() == geteuid().as_raw() && about.mode() & 0o002 == 0
}

/// Tells a file from one that has taken its name.
pub fn identity(about: &Metadata) -> (u64, u64) {
    (about.dev(), about.ino())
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
