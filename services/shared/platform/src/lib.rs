//! Calls to the operating system. `unix` and `windows` have the same modules and names.

mod advice;
#[cfg(any(target_os = "linux", windows))]
mod key_events;
pub mod lock;
pub mod manager;
mod paths;
mod replacement;
mod stamp;
mod typed;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

pub use advice::how_to_install;
pub use paths::{RealPath, program_beside};
pub use replacement::{DRAFT_ENDING, Replacement};
pub use stamp::Stamp;
#[cfg(unix)]
pub use unix::{foreground, fs, hotkeys, memory, process, socket, stdin, typing, window};
#[cfg(windows)]
pub use windows::{foreground, fs, hotkeys, memory, process, socket, stdin, typing, window};

/// The user's music folder, as their desktop names it.
pub use dirs::audio_dir as music_folder;
