//! The models folder.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use crate::checksum::{self, Condition};
use crate::hub::Hub;
use crate::{CatalogEntry, Error, Kind, VoiceFiles, discovery, partial};

/// A folder of models. It is created by the first download.
///
/// Every method but [`pull`](Self::pull) blocks on the file system.
#[derive(Clone)]
pub struct Store {
    pub(crate) dir: PathBuf,
    pub(crate) hub: Hub,
}

impl Store {
    /// Downloads come from `HF_ENDPOINT` if that is set, and otherwise from Hugging Face.
    pub fn new(dir: PathBuf) -> Self {
        Self { dir, hub: Hub::from_environment() }
    }

    /// Downloads from the hub at `url` instead.
    pub fn with_hub(mut self, url: impl Into<String>) -> Self {
        self.hub.url = url.into();
        self
    }

    /// Every Piper voice (`X.onnx` beside `X.onnx.json`) in the folder or below it, by name.
    pub fn voices(&self) -> Vec<VoiceFiles> {
        discovery::voices_in(&self.dir)
    }

    /// Whether all the entry's files are there with the right sizes. Reads none of them.
    pub fn is_present(&self, entry: &CatalogEntry) -> bool {
        let folder = self.folder_of(entry);
        entry.files.iter().all(|file| checksum::has_pinned_size(&folder.join(file.name), file))
    }

    /// Hashes all the entry's files.
    pub fn verify(&self, entry: &CatalogEntry) -> Result<(), Error> {
        let folder = self.folder_of(entry);
        for file in entry.files {
            let (name, path) = (entry.name.to_owned(), folder.join(file.name));
            match checksum::inspect(&path, file)? {
                Condition::Whole => {}
                Condition::Missing => return Err(Error::Missing { name }),
                Condition::Damaged => return Err(Error::Damaged { name, path }),
            }
        }
        Ok(())
    }

    /// Deletes a catalog model, or a voice that [`voices`](Self::voices) lists.
    pub fn remove(&self, name: &str) -> Result<(), Error> {
        let name = name.to_owned();
        if name.is_empty() || name.starts_with('.') || name.contains(['/', '\\', '\0']) {
            return Err(Error::InvalidName { name });
        }
        let mut removed = false;
        if let Some(entry) = crate::find(&name).filter(|it| self.download_folder(it).is_dir()) {
            let Some(lock) = partial::Lock::try_take(&self.download_folder(entry), entry)? else {
                return Err(Error::Busy { name });
            };
            removed = lock.clear_leftovers();
            let folder = self.folder_of(entry);
            removed |= remove_files(entry.files.iter().map(|file| folder.join(file.name)))?;
        }
        if !removed {
            let lowercase = name.to_lowercase();
            let voice = self.voices().into_iter().find(|it| it.name.to_lowercase() == lowercase);
            let voice = voice.ok_or(Error::NotInstalled { name })?;
            remove_files([voice.model, voice.config])?;
        }
        Ok(())
    }

    pub fn download_folder(&self, entry: &CatalogEntry) -> PathBuf {
        match entry.kind {
            Kind::Voice => self.dir.clone(),
            Kind::Recognizer | Kind::Other => self.dir.join(entry.name),
        }
    }

    /// The user may have put a catalog voice in a subfolder.
    fn folder_of(&self, entry: &CatalogEntry) -> PathBuf {
        let mut files = entry.files.iter();
        if entry.kind != Kind::Voice || files.all(|file| self.dir.join(file.name).is_file()) {
            return self.download_folder(entry);
        }
        let voice = self.voices().into_iter().find(|voice| voice.catalog == Some(entry));
        voice.as_ref().and_then(|voice| voice.model.parent()).unwrap_or(&self.dir).to_owned()
    }
}

/// Returns whether any of the files existed.
fn remove_files(paths: impl IntoIterator<Item = PathBuf>) -> Result<bool, Error> {
    let mut removed = false;
    for path in paths {
        match fs::remove_file(&path) {
            Ok(()) => removed = true,
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(source) => return Err(Error::Io { path, source }),
        }
    }
    Ok(removed)
}
