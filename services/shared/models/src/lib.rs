//! The model catalog and checked downloads.
//!
//! The [`catalog`] pins the size and SHA-256 of every file that Vox can fetch. A [`Store`] is
//! the folder that holds those files, beside any Piper voices that the user has put there.

mod catalog;
mod checksum;
mod discovery;
mod downloads;
mod error;
mod hub;
mod partial;
mod piper_index;
mod pull;
mod recognizer;
mod store;
#[cfg(test)]
mod tests;
mod transfer;

pub use catalog::{
    CatalogEntry, HubFolder, KOKORO, Kind, ModelFile, SILERO, SPEAKER_MODEL, catalog, catalog_of,
    find,
};
pub use discovery::VoiceFiles;
pub use downloads::{Download, Downloads, Retry, State};
pub use error::{Error, unknown_model};
pub use recognizer::Recognizers;
pub use store::Store;
