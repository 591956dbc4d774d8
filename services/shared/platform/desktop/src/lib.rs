//! Calls to the desktop. Each system's module has the same names.
//!
//! It is apart from the rest of `platform` so that `vox`, which must start quickly, links none of it.

mod fit;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(windows)]
mod windows;

use std::time::Duration;

#[cfg(target_os = "linux")]
pub use self::linux::{LOOK_EVERY, Senses, Shown, players};
#[cfg(target_os = "macos")]
pub use self::macos::{LOOK_EVERY, Senses, Shown, players, recorders};
#[cfg(windows)]
pub use self::windows::{LOOK_EVERY, Senses, Shown, players, recorders};

/// What cannot be read has its default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Signs {
    /// Since the last key or move of the mouse.
    pub idle: Duration,
    pub is_locked: bool,
    pub is_do_not_disturb: bool,
}

/// All of it is plain text, with no control character but the body's line ends.
#[derive(Clone, Debug, Default)]
pub struct Banner {
    pub title: String,
    pub body: String,
    pub buttons: Vec<Button>,
    pub takes_reply: bool,
    pub tag: String,
}

#[derive(Clone, Debug)]
pub struct Button {
    pub label: String,
    pub needs_whole_body: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// With its place among the banner's buttons.
    Pressed(usize),
    Replied(String),
    Clicked,
}
