//! The settings registry and the files that store it.
//!
//! Reading never fails: what cannot be understood becomes a [`Problem`] and the setting
//! keeps the value that it would have had. An address becomes [`NOT_UNDERSTOOD`] instead.

pub mod address;
mod cached;
mod checks;
mod config_toml;
mod error;
pub mod file;
#[cfg(test)]
mod fuzz;
mod hours;
pub mod keys;
mod keys_env;
mod kind;
mod near;
mod repo;
mod repo_file;
mod resolve;
mod setting;
mod snapshot;
mod store;

pub use cached::Cached;
pub use checks::RECOGNITION_MODELS;
pub use error::Error;
pub use hours::Hours;
pub use kind::Kind;
pub use near::did_you_mean;
pub use repo::Repo;
pub use resolve::{NOT_UNDERSTOOD, Origin, Problem, Settings};
pub use setting::{Effect, Key, Place, Setting, Value};
pub use snapshot::Snapshot;
pub use store::Store;
