//! Turns the microphone and audio files into text.
//!
//! A detector marks which frames are voice, the segmenter makes utterances and passages of them,
//! and a recognizer gives each passage its words. [`Listener`] is the way in.

mod detector;
mod dictation;
mod event;
mod listener;
mod listening;
mod microphone;
mod noise;
mod recognizer;
mod request;
mod segmenter;
mod service;
mod shortcut;
mod spoken;
mod transcribing;
mod voices;
mod waiters;

use vox_proto::conversation::ListeningServiceServer;

pub use event::{Assurance, Event, Heard, Speaker, Utterance};
pub use listener::Listener;
pub use listening::Listening;
pub use microphone::{Floor, Microphone, Sound};
pub use request::{Claim, Ending, Hold, LONGEST, Options};
pub use shortcut::{Shortcut, Started};
pub use spoken::SpokenLog;

/// The gRPC face of `listener`.
pub fn service(listener: Listener) -> ListeningServiceServer<Listener> {
    ListeningServiceServer::new(listener)
}

/// The sample rate of all audio here, which is mono.
pub const RATE: u32 = 16_000;
