//! What can go wrong with recognition, and what to do about it.

use std::path::{Path, PathBuf};

use vox_inference::Stop;

/// No variant quotes what was said.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "{} is damaged or is not a Whisper model ({reason}); `vox models pull {}` replaces it",
        path.display(),
        path.file_name().unwrap_or_default().display()
    )]
    Model { path: PathBuf, reason: String },

    #[error(
        "this recognition model does not know the language {language:?}; set listen.language to \
         a two-letter code such as de, and listen.model to a model that is not for English alone"
    )]
    Language { language: String },

    #[error("no more than 30 s of sound can be transcribed at once")]
    TooLong,

    #[error("recognition was cancelled")]
    Cancelled,
}

impl Error {
    pub(crate) fn in_folder(stop: Stop, folder: &Path) -> Self {
        match stop {
            Stop::Damaged(reason) => Self::Model { path: folder.to_owned(), reason },
            Stop::Cancelled => Self::Cancelled,
        }
    }
}
