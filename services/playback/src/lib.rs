//! The playback service: the speaker, its mixer, the speech queue and the microphone.
//!
//! A `call` hands its ticket to the `engine`. The `queue` decides when it sounds, its `track`
//! holds the audio, the `speaker` keeps a `device` open, and the `mixer` runs in that device's
//! callback. A `capture` holds the `microphone`, from which `echo` takes out what the mixer plays.
//! `other_homes` takes turns with other Vox daemons on the same speaker. `desktop` is a service
//! of its own: where the user is, banners, and their own music players.

mod call;
mod capture;
mod chime;
mod decoding;
mod desktop;
// Without a sound system, nothing is on the far side of these four.
#[cfg_attr(not(feature = "device"), allow(dead_code))]
mod device;
#[cfg_attr(not(feature = "device"), allow(dead_code))]
mod echo;
mod engine;
mod frames;
mod last_clip;
mod microphone;
#[cfg_attr(not(feature = "device"), allow(dead_code))]
mod mixer;
#[cfg_attr(not(feature = "device"), allow(dead_code))]
mod other_homes;
mod outcome;
mod playhead;
mod queue;
mod service;
mod speaker;
mod ticket;
mod ticket_audio;
mod track;

use tonic::service::Routes;
use vox_proto::playback::{DesktopServiceServer, PlaybackServiceServer};
use vox_runtime::{Context, Fault};

/// Starts the service. The device stays closed until something is to sound.
pub fn start(context: Context) -> Result<Routes, Fault> {
    let (engine, doing) = engine::spawn(&context);
    let desktop =
        DesktopServiceServer::new(desktop::Desktop::start(&context, engine.clone(), doing));
    Ok(Routes::new(PlaybackServiceServer::new(service::Playback::new(context, engine)))
        .add_service(desktop))
}
