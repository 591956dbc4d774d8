//! Linux and macOS.

pub mod fs;
pub mod memory;
pub mod process;
pub mod socket;
pub mod stdin;
