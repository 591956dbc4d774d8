//! The folder of albums. A part's file is in place before a manifest names it, and an album
//! comes and goes by one rename, so a crash or a full disk leaves every album whole.

use std::cmp::Reverse;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use serde::Serialize;
use tempfile::TempDir;
use vox_runtime::{Fault, Reason};
use vox_settings::file::SHARED;

use super::album::{MANIFEST, RECIPE};
use super::{Album, AlbumId, Format, Manifest, Part, disk, naming};

#[derive(Clone)]
pub(crate) struct Library {
    root: PathBuf,
    writing: Arc<Mutex<()>>,
}

#[derive(Default)]
pub(crate) struct Scan {
    /// Newest first.
    pub(crate) albums: Vec<Album>,
    pub(crate) problems: Vec<Fault>,
}

impl Library {
    pub(crate) fn at(root: PathBuf) -> Self {
        Self { root, writing: Arc::default() }
    }

    pub(crate) fn scan(&self) -> Result<Scan, Fault> {
        let mut scan = Scan::default();
        for folder in self.folders()? {
            match Album::read(folder) {
                Ok(album) => scan.albums.extend(album),
                Err(problem) => scan.problems.push(problem),
            }
        }
        scan.albums.sort_by_cached_key(|album| (Reverse(album.created()), album.folder.clone()));
        Ok(scan)
    }

    pub(crate) fn albums(&self, format: Format) -> Result<Vec<Album>, Fault> {
        let mut albums = self.scan()?.albums;
        albums.retain(|album| album.manifest.format == format);
        Ok(albums)
    }

    /// Those that are not links, and not hidden.
    fn folders(&self) -> Result<Vec<PathBuf>, Fault> {
        let entries = match fs_err::read_dir(&self.root) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries?.flatten(),
        };
        let is_open = |entry: &fs_err::DirEntry| {
            entry.file_type().is_ok_and(|kind| kind.is_dir())
                && vox_runtime::transfer::bare(&entry.file_name().to_string_lossy()).is_ok()
        };
        Ok(entries.filter(is_open).map(|entry| entry.path()).collect())
    }

    pub(crate) fn draft(&self) -> Result<TempDir, Fault> {
        disk::draft(&self.root)
    }

    /// Gives `manifest` an id, and makes an album of it and the files in `draft`.
    pub(crate) fn create(
        &self,
        draft: TempDir,
        mut manifest: Manifest,
        recipe: Option<&impl Serialize>,
    ) -> Result<Album, Fault> {
        let _turn = self.writing.lock();
        let taken = self.folders()?;
        let is_taken = |id: &str| taken.iter().any(|it| it.to_string_lossy().ends_with(id));
        let mut ids = std::iter::repeat_with(|| format!("{:06x}", fastrand::u32(..1 << 24)));
        manifest.id = AlbumId(ids.find(|id| !is_taken(id)).unwrap_or_default());
        let folder = self.root.join(vox_runtime::transfer::bare(&naming::folder(&manifest))?);
        naming::ensure_name(&mut manifest.tags);
        if let Some(recipe) = recipe {
            disk::replace(draft.path(), RECIPE, SHARED, recipe)?;
        }
        disk::replace(draft.path(), MANIFEST, SHARED, &manifest)?;
        fs_err::rename(draft.path(), &folder)?;
        Ok(Album { folder, manifest })
    }

    /// Changes the manifest as it is now, and returns the album afterwards.
    pub(crate) fn update(
        &self,
        album: &Album,
        change: impl FnOnce(&Path, &mut Manifest) -> Result<(), Fault>,
    ) -> Result<Album, Fault> {
        let _turn = self.writing.lock();
        let mut album = Album::read(album.folder.clone())?.ok_or_else(|| {
            Reason::UnknownAlbum.because(format!("{} has been deleted.", album.name()))
        })?;
        change(&album.folder, &mut album.manifest)?;
        disk::replace(&album.folder, MANIFEST, SHARED, &album.manifest)?;
        Ok(album)
    }

    /// Lists `part` in the album, having moved its `draft` there if it has one.
    pub(crate) fn put(
        &self,
        album: &Album,
        part: Part,
        draft: Option<&Path>,
    ) -> Result<Album, Fault> {
        self.update(album, |folder, manifest| {
            if let Some(draft) = draft {
                fs_err::rename(draft, folder.join(&part.file))?;
            }
            manifest.put(part);
            Ok(())
        })
    }

    pub(crate) fn keep_recipe(
        &self,
        album: &Album,
        recipe: &impl Serialize,
        fingerprint: String,
    ) -> Result<Album, Fault> {
        self.update(album, |folder, manifest| {
            manifest.prompt_fingerprint = fingerprint;
            disk::replace(folder, RECIPE, SHARED, recipe)
        })
    }

    pub(crate) fn remove(&self, album: &Album) -> Result<(), Fault> {
        let _turn = self.writing.lock();
        self.delete(album)
    }

    pub(crate) fn remove_if_empty(&self, album: &Album) {
        let _turn = self.writing.lock();
        let now = Album::read(album.folder.clone());
        if matches!(now, Ok(Some(now)) if now.ready().next().is_none()) {
            self.delete(album).ok();
        }
    }

    /// A rename within the folder needs no free space, which a full disk would not have.
    fn delete(&self, album: &Album) -> Result<(), Fault> {
        let hidden = self.root.join(".removed");
        // A crash may have left the last one half deleted.
        fs_err::remove_dir_all(&hidden).ok();
        fs_err::rename(&album.folder, &hidden)?;
        Ok(fs_err::remove_dir_all(hidden)?)
    }
}
