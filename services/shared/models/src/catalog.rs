//! The models that Vox knows how to fetch.

mod others;
mod recognizers;
mod voices;

pub use others::{KOKORO, SILERO, SPEAKER_MODEL};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A Piper voice. Its files lie at the top of the store.
    Voice,
    /// Its files lie in a folder of its name, as most have the same file names.
    Recognizer,
    /// Any other model. It has a folder of its name too.
    Other,
}

/// A model that can be downloaded: a set of files that only work together.
#[derive(Debug, PartialEq, Eq)]
pub struct CatalogEntry {
    /// The short name that users type.
    pub name: &'static str,
    pub kind: Kind,
    pub description: &'static str,
    /// A locale such as `en_US`, or empty for a model that knows many languages.
    pub language: &'static str,
    /// Whether the model is used, and fetched, when none is named.
    pub default: bool,
    pub files: &'static [ModelFile],
}

/// One file of a model, pinned to its exact content.
#[derive(Debug, PartialEq, Eq)]
pub struct ModelFile {
    /// The file's name, both on the hub and in the store.
    pub name: &'static str,
    pub hub_folder: HubFolder,
    pub size_bytes: u64,
    /// In lower-case hexadecimal: SHA-256, or for a voice from Piper's own list its MD5, which is all that it gives.
    pub checksum: &'static str,
}

/// A folder of a repository on the hub, as it was at one commit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct HubFolder {
    pub repository: &'static str,
    pub commit: &'static str,
    /// Empty, or ending in a slash.
    pub path: &'static str,
}

const fn file(name: &'static str, hub_folder: HubFolder, pin: (u64, &'static str)) -> ModelFile {
    let (size_bytes, checksum) = pin;
    ModelFile { name, hub_folder, size_bytes, checksum }
}

impl CatalogEntry {
    /// The size of all its files together.
    pub fn size_bytes(&self) -> u64 {
        self.files.iter().map(|file| file.size_bytes).sum()
    }

    /// The name of its ONNX file, less the extension.
    pub(crate) fn stem(&self) -> Option<&'static str> {
        let mut files = self.files.iter().filter(|_| self.kind == Kind::Voice);
        files.find_map(|file| file.name.strip_suffix(".onnx"))
    }
}

/// Every model that can be downloaded, the voices first.
pub fn catalog() -> impl Iterator<Item = &'static CatalogEntry> {
    voices::VOICES.iter().chain(&recognizers::RECOGNIZERS).chain([&KOKORO, &SILERO, &SPEAKER_MODEL])
}

pub fn catalog_of(kind: Kind) -> impl Iterator<Item = &'static CatalogEntry> {
    catalog().filter(move |entry| entry.kind == kind)
}

/// Looks a model up by its short name or its file stem, in any case.
pub fn find(name: &str) -> Option<&'static CatalogEntry> {
    let matches = |known: &str| known.eq_ignore_ascii_case(name);
    catalog().find(|entry| matches(entry.name) || entry.stem().is_some_and(matches))
}
