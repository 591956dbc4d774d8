//! What can go wrong with a voice, and what to do about it.

use std::fmt::Display;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

/// No variant quotes the text that was being spoken.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "{} is not a usable Piper voice configuration ({reason}); download the voice again",
        path.display()
    )]
    Config { path: PathBuf, reason: String },

    #[error(
        "{} is damaged or is not a Piper model ({reason}); download the voice again",
        path.display()
    )]
    Model { path: PathBuf, reason: String },

    #[error(
        "this voice's language ({language}) needs the espeak-ng program. {}",
        vox_platform::how_to_install("espeak-ng").trim_end_matches('.')
    )]
    EspeakMissing { language: String },

    #[error(
        "espeak-ng could not pronounce text in {language} ({reason}); check that \
         `espeak-ng --voices` lists that language, or choose another voice"
    )]
    Phonemizer { language: String, reason: String },

    #[error(
        "could not unpack the pronunciation data into {}: {source}; check its permissions and \
         the free space",
        path.display()
    )]
    Scratch { path: PathBuf, source: io::Error },

    #[error("this voice has no speaker {speaker}; choose one from 0 to {last}")]
    UnknownSpeaker { speaker: u32, last: usize },
}

/// Runs library code that may panic on a damaged file or on odd text.
pub fn contain_panic<T, E: Display>(work: impl FnOnce() -> Result<T, E>) -> Result<T, String> {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(result) => result.map_err(|error| error.to_string()),
        Err(_) => Err("it crashed".to_owned()),
    }
}
