//! English phonemes from the Rust port of eSpeak NG.

use std::fs;
use std::path::{Path, PathBuf};

use espeak_ng::EspeakNg;
use vox_platform::Replacement;

use crate::Error;
use crate::error::contain_panic;

/// Named for its release, so that two versions of Vox do not keep repairing each other's data.
const FOLDER: &str = "espeak-ng-0.2";

pub(crate) struct BuiltIn {
    language: String,
    /// The port reads its data only from files.
    data_dir: PathBuf,
}

impl BuiltIn {
    pub(crate) fn new(language: &str, scratch_dir: &Path) -> Result<Self, Error> {
        let built_in =
            Self { language: language.to_ascii_lowercase(), data_dir: scratch_dir.join(FOLDER) };
        built_in.unpack()?;
        Ok(built_in)
    }

    pub(crate) fn phonemize(&self, text: &str) -> Result<String, Error> {
        // The port rereads its files for every text, and they may have been cleared since.
        self.unpack()?;
        contain_panic(|| {
            EspeakNg::with_data_dir(&self.language, &self.data_dir)?
                .text_to_phonemes_phonemizer(text)
        })
        .map_err(|reason| Error::Phonemizer { language: self.language.clone(), reason })
    }

    /// Writes those data files that are missing or damaged.
    fn unpack(&self) -> Result<(), Error> {
        let shared = espeak_ng_data_phonemes::ALL_FILES.iter();
        let needed = shared.filter(|(name, _)| is_needed(name));
        for (name, content) in needed.chain(espeak_ng_data_dict_en::ALL_FILES) {
            let path = self.data_dir.join(name);
            if !holds(&path, content) {
                // Atomic, because another voice or process may be reading.
                fs::create_dir_all(path.parent().unwrap_or(&path))
                    .and_then(|()| Replacement::default().write(&path, content))
                    .map_err(|source| Error::Scratch { path: self.data_dir.clone(), source })?;
            }
        }
        Ok(())
    }
}

/// The port parses every file under `lang/` several times for each text. With all languages
/// unpacked, that takes far longer than the phonemes do.
fn is_needed(name: &str) -> bool {
    matches!(name, "phontab" | "phonindex" | "intonations") || name.starts_with("lang/gmw/en")
}

fn holds(path: &Path, content: &[u8]) -> bool {
    let size = path.metadata().map(|found| found.len());
    size.is_ok_and(|size| size == content.len() as u64)
        && fs::read(path).is_ok_and(|found| found == content)
}
