//! What each agent session has said and done, kept for calls.
//!
//! Hooks number and send entries. One task, the [`keeper`], appends them to a file for each
//! session and answers readers in the same turn, so a reader sees all that was sent before it.

mod digest;
mod entry;
mod excerpt;
mod keeper;
mod log;
mod retention;
mod service;
mod shelf;
mod store;

pub use self::excerpt::{Excerpt, Part};
pub use self::retention::deletable_before;
pub use self::service::service;
pub use self::shelf::Place;
pub use self::store::{Reader, Store};
