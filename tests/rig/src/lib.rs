//! Real Vox processes, a private sound server and an ear on it.
//!
//! Nothing here reaches the network, a real device or the user's own files. Whatever a value
//! starts ends when it is dropped, so a panic leaves nothing running. Trouble is a panic.

#![cfg(unix)]

pub mod agents;
pub mod breaking;
mod browser;
mod call_log;
pub mod claude;
mod desktop;
mod driver;
mod grpcurl;
mod home;
mod hub;
mod loopback;
mod machine;
mod microphone;
pub mod network;
mod ntfy;
mod opencode_service;
mod panel;
mod phone;
mod pipewire;
mod process;
mod pulse;
mod recorder;
mod rig;
mod socks;
mod sound;
pub mod vendors;
pub mod wait;

pub use rustix::process::Signal;

pub use self::browser::Browser;
pub use self::desktop::{Banner, Desktop};
pub use self::driver::Driver;
pub use self::grpcurl::Grpcurl;
pub use self::home::{Home, SERVICES};
pub use self::hub::{Hub, Serving};
pub use self::loopback::{Loopback, read_request};
pub use self::machine::{built, test_models};
pub use self::microphone::{Feeding, Microphone};
pub use self::ntfy::{Ntfy, Subscription};
pub use self::panel::Panel;
pub use self::phone::Phone;
pub use self::pipewire::PipeWire;
pub use self::process::{Finished, Process, Run, signal};
pub use self::pulse::SoundServer;
pub use self::recorder::Recorder;
pub use self::rig::{Layout, Rig};
pub use self::socks::Socks;
pub use self::sound::Sound;
