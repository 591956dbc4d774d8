//! What can go wrong with a model, and what to do about it.

use std::io;
use std::path::{Path, PathBuf};

use vox_runtime::{Fault, Reason};
use vox_settings::did_you_mean;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{name} is not downloaded; run `vox models pull {name}`")]
    Missing { name: String },

    #[error("{} is damaged; run `vox models pull {name}` to replace it", path.display())]
    Damaged { name: String, path: PathBuf },

    #[error("no model named {name:?} is installed; `vox models list` shows those that are")]
    NotInstalled { name: String },

    #[error("{name:?} is not a model's name; give a name from `vox models list`, not a path")]
    InvalidName { name: String },

    #[error("another download of {name} has not finished; wait for it or stop it, then try again")]
    Busy { name: String },

    #[error(
        "could not download {file}: {reason}; check the network, or set HF_ENDPOINT to a mirror, \
         then run `vox models pull` again"
    )]
    Download { file: String, reason: String },

    #[error(
        "the download of {file} does not match its pinned size and checksum, so it was discarded; \
         try again, and check any proxy or HF_ENDPOINT mirror"
    )]
    WrongContent { file: String },

    #[error(
        "could not use {}: {source}; check its permissions and the free space, or set \
         VOX_MODELS_DIR to another folder",
        path.display()
    )]
    Io { path: PathBuf, source: io::Error },
}

impl Error {
    /// For `map_err`: names the path that an I/O error is about.
    pub(crate) fn at(path: &Path) -> impl Fn(io::Error) -> Self + '_ {
        |source| Self::Io { path: path.to_owned(), source }
    }
}

pub fn unknown_model<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Fault {
    let hint = did_you_mean(name, known);
    Reason::UnknownModel.because(format!("There is no model {name:?}. {hint}"))
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        let reason = match error {
            Error::Missing { .. } => Reason::ModelMissing,
            Error::Damaged { .. } => Reason::ModelDamaged,
            Error::NotInstalled { .. } => Reason::UnknownModel,
            Error::InvalidName { .. } => Reason::BadRequest,
            Error::Io { .. } => Reason::Storage,
            _ => Reason::DownloadFailed,
        };
        let mut message = format!("{error}.");
        // A name that begins the sentence keeps its spelling.
        if reason != Reason::ModelMissing
            && let Some(first) = message.get_mut(..1)
        {
            first.make_ascii_uppercase();
        }
        reason.because(message)
    }
}
