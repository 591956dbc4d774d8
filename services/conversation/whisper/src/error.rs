//! What can go wrong with recognition, and what to do about it.

use std::fmt::Display;
use std::path::{Path, PathBuf};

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

/// Why work stopped, before it is known in which folder.
#[derive(Debug)]
pub(crate) enum Stop {
    Damaged(String),
    Cancelled,
}

impl Stop {
    pub(crate) fn damaged(reason: impl Display) -> Self {
        Self::Damaged(reason.to_string())
    }

    pub(crate) fn in_folder(self, folder: &Path) -> Error {
        match self {
            Self::Damaged(reason) => Error::Model { path: folder.to_owned(), reason },
            Self::Cancelled => Error::Cancelled,
        }
    }
}
