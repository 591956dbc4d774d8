//! Bare names, and files that travel as checked streams.

mod name;
mod receive;
mod send;
#[cfg(test)]
mod tests;

pub use name::bare;
pub use receive::{Received, receive};
pub use send::send;

const AUDIO_ENDINGS: [&str; 18] = [
    "mp3", "flac", "ogg", "oga", "opus", "wav", "wave", "m4a", "m4b", "mp4", "aac", "webm", "weba",
    "mka", "aif", "aiff", "aifc", "caf",
];

/// A file's ending in lower case, if an album can be made of such files.
pub fn audio_ending(file: &std::path::Path) -> Option<&'static str> {
    let ending = file.extension()?;
    AUDIO_ENDINGS.into_iter().find(|known| ending.eq_ignore_ascii_case(known))
}
