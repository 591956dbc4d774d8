//! Downloads in progress: their hidden files, and the lock that gives them one owner.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use crate::checksum::{self, Condition};
use crate::{CatalogEntry, Error, ModelFile};

const SUFFIX: &str = ".part";

/// The sole right to change an entry's files. The system releases it if the process dies.
pub(crate) struct Lock {
    dir: PathBuf,
    entry: &'static CatalogEntry,
    file: File,
}

impl Lock {
    /// Gives `None` while another task or process holds the lock.
    pub(crate) fn try_take(
        dir: &Path,
        entry: &'static CatalogEntry,
    ) -> Result<Option<Self>, Error> {
        fs::create_dir_all(dir).map_err(Error::at(dir))?;
        // The file is never deleted: that would let two owners lock two files of one name.
        let path = dir.join(format!(".{}.lock", entry.name));
        let file = File::options().create(true).read(true).append(true).open(&path);
        let file = file.map_err(Error::at(&path))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self { dir: dir.into(), entry, file })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(source)) => Err(Error::Io { path, source }),
        }
    }

    /// Deletes what unfinished downloads left behind, and says whether there was any.
    pub(crate) fn clear_leftovers(&self) -> bool {
        let leftovers = self.entry.files.iter().flat_map(|file| partials_of(&self.dir, file));
        // One that cannot be deleted wastes space but does no other harm.
        leftovers.filter(|path| fs::remove_file(path).is_ok()).count() > 0
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough while a child that another thread is starting shares the file.
        let _ = self.file.unlock();
    }
}

/// The hidden file that `file` is downloaded into. Its name says which content it is the start of.
pub(crate) fn path(dir: &Path, file: &ModelFile) -> PathBuf {
    dir.join(format!("{}{:.12}{SUFFIX}", prefix(file), file.checksum))
}

/// Opens it for appending, and gives its length.
pub(crate) fn open(dir: &Path, file: &ModelFile) -> Result<(File, u64), Error> {
    let partial = vox_platform::fs::append(&path(dir, file), vox_platform::fs::SHARED);
    let partial = partial.map_err(Error::at(dir))?;
    let length = partial.metadata().map_err(Error::at(dir))?.len();
    Ok((partial, length))
}

/// Commits a download that was `fetched`. Otherwise it is kept only if the network was at fault.
pub(crate) fn settle(
    dir: &Path,
    file: &ModelFile,
    fetched: Result<(), Error>,
) -> Result<(), Error> {
    let partial = path(dir, file);
    fetched.and_then(|()| commit(&partial, dir, file)).inspect_err(|error| {
        let has_bytes = partial.metadata().is_ok_and(|found| found.len() > 0);
        if !(has_bytes && matches!(error, Error::Download { .. })) {
            let _ = fs::remove_file(&partial);
        }
    })
}

/// Checks a finished download and gives it its real name, atomically and durably.
fn commit(partial: &Path, dir: &Path, file: &ModelFile) -> Result<(), Error> {
    if checksum::inspect(partial, file)? != Condition::Whole {
        return Err(Error::WrongContent { file: file.name.into() });
    }
    let path = dir.join(file.name);
    vox_platform::fs::flush(partial).map_err(Error::at(&path))?;
    fs::rename(partial, &path).map_err(Error::at(&path))?;
    // Some file systems cannot sync a folder; at worst a crash then costs another download.
    let _ = File::open(dir).and_then(|folder| folder.sync_all());
    Ok(())
}

/// How far the entry's download has come, whoever is making it.
pub(crate) fn bytes_on_disk(dir: &Path, entry: &CatalogEntry) -> u64 {
    let bytes_of = |file: &ModelFile| {
        let found = path(dir, file).metadata().or_else(|_| dir.join(file.name).metadata());
        found.map_or(0, |found| found.len().min(file.size_bytes))
    };
    entry.files.iter().map(bytes_of).sum()
}

fn prefix(file: &ModelFile) -> String {
    format!(".{}-", file.name)
}

fn partials_of(dir: &Path, file: &ModelFile) -> Vec<PathBuf> {
    let prefix = prefix(file);
    let is_partial = |name: &str| name.starts_with(&prefix) && name.ends_with(SUFFIX);
    let listing = fs::read_dir(dir).into_iter().flatten().flatten();
    listing
        .filter(|found| found.file_name().to_str().is_some_and(is_partial))
        .map(|found| found.path())
        .collect()
}
