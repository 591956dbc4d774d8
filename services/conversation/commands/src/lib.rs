//! Spoken commands, with no model.
//!
//! The [`grammar`] reads a command, and [`names`] finds whom it means. A [`dialogue`] carries it
//! out, as a client of this machine's inbox and of each linked box's.

pub mod aloud;
mod commands;
mod dialogue;
mod grammar;
mod hold_to_talk;
mod launching;
mod names;
mod roster;
mod service;
mod standby;
mod talk;
mod wording;
mod words;

pub use commands::Commands;
pub use grammar::{Command, after_phrase, is_complete, parse};
pub use launching::{Launch, obstacle};
pub use names::{Found, find, hints, split};
pub use roster::{Agent, Roster};
pub use service::service;
pub use standby::Standby;
pub use talk::Said;
pub use wording::receipt;
