//! What can go wrong with Kokoro, and what to do about it.

use std::path::PathBuf;

/// No variant quotes the text that was being spoken.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "{} is damaged or is not the Kokoro model ({reason}); download it again",
        path.display()
    )]
    Model { path: PathBuf, reason: String },

    #[error(
        "{} is damaged or is not a Kokoro voice ({reason}); download it again",
        path.display()
    )]
    Voice { path: PathBuf, reason: String },

    /// The phonemizer failed, or could not unpack its data.
    #[error(transparent)]
    Phonemizer(#[from] vox_piper::Error),
}
