//! Calls to the operating system. A port to another one is a folder beside `unix`.

pub mod lock;
pub mod manager;
mod replacement;
mod stamp;
mod unix;

pub use replacement::{DRAFT_ENDING, Replacement};
pub use stamp::Stamp;
pub use unix::{fs, hotkeys, memory, process, socket, stdin, typing};

/// The user's music folder, as their desktop names it.
pub use dirs::audio_dir as music_folder;
