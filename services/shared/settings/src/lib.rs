//! The settings registry and the files that store it.
//!
//! Reading never fails: what cannot be understood becomes a [`Problem`] and the setting
//! keeps the value that it would have had. An address becomes [`NOT_UNDERSTOOD`] instead.

pub mod address;
mod checks;
mod config_toml;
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
mod store;

pub use checks::RECOGNITION_MODELS;
pub use hours::Hours;
pub use kind::Kind;
pub use near::did_you_mean;
pub use repo::Repo;
pub use resolve::{NOT_UNDERSTOOD, Origin, Problem, Settings, VENDORS};
pub use setting::{Effect, Key, Place, Setting, Value};
pub use store::{Error, Store};
