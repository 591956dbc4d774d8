//! Calls to the operating system.

mod replacement;

pub use replacement::{DRAFT_ENDING, Replacement};
