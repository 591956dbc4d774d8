//! Linux and macOS.

pub mod foreground;
pub mod fs;
#[cfg_attr(not(target_os = "linux"), path = "unix/no_hotkeys.rs")]
pub mod hotkeys;
pub mod memory;
pub mod process;
pub mod socket;
pub mod stdin;
pub mod typing;
pub mod window;
