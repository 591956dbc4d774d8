//! The synth service: text to speech, its cache and its history.
//!
//! A request's text becomes a `passage`, and its voicing a `voice_request`. A `voice_chain` finds
//! voices among the `provider`s, and a `narration` gets their audio through `pieces` and the `cache`.
//! `speak` feeds that to playback and keeps the `history`; `synthesize` returns it.

mod cache;
mod chunk;
mod history;
mod language;
mod models;
mod narration;
mod one_rate;
mod opening;
mod passage;
mod pieces;
mod profile;
mod pronunciations;
mod provider;
mod record;
mod service;
mod speak;
mod status;
mod synth;
mod synthesize;
mod voice_chain;
mod voice_request;

use tonic::service::Routes;
use vox_proto::synth::SynthServiceServer;
use vox_runtime::{Context, Fault};

/// Starts the service, inside a tokio runtime. The voice is loaded in the background.
pub fn start(context: Context) -> Result<Routes, Fault> {
    let store = vox_models::Store::new(context.home().models().to_owned());
    let synth = synth::Synth::new(context, store, provider::Providers::new);
    synth.context.spawn(synth.clone().warm_up());
    Ok(Routes::new(SynthServiceServer::new(service::Rpc(synth))))
}
