//! What can go wrong with recognition, and what to do about it.

use std::path::{Path, PathBuf};

use vox_inference::Stop;

/// No variant quotes what was said.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "{} is damaged or is not a Parakeet model ({reason}); `vox models pull {}` replaces it",
        path.display(),
        path.file_name().unwrap_or_default().display()
    )]
    Model { path: PathBuf, reason: String },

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
