//! What can go wrong.

use std::io;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {}: {source}", file.display())]
    Unreadable { file: PathBuf, source: io::Error },
    #[error("{} is damaged, or is another kind of model: {reason}", file.display())]
    Damaged { file: PathBuf, reason: String },
    #[error("heard {heard:.1} s of speech, and {needed:.1} s are needed")]
    TooLittleSpeech { heard: f32, needed: f32 },
    #[error("the recording does not sound like one voice throughout")]
    MixedVoices,
    #[error("these numbers do not describe a voice")]
    InvalidEmbedding,
}
