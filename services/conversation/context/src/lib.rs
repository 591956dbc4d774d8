//! What each agent session has said and done, kept for calls.
//!
//! Hooks number and send entries. One task, the [`context_store`], appends them to a file for each
//! session and answers readers in the same turn, so a reader sees all that was sent before it.

mod context_files;
mod context_store;
mod digest;
mod entry;
mod excerpt;
mod log;
mod retention;
mod service;
mod store;

pub use self::context_files::Place;
pub use self::excerpt::{Excerpt, Part, Reader};
pub use self::retention::deletable_before;
pub use self::service::service;
pub use self::store::Store;
