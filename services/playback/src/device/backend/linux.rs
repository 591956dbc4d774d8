//! Linux: PulseAudio, which PipeWire also speaks, and else ALSA.
//!
//! ALSA is not tried when a server was named or is there, as sound must not go somewhere else.

use cpal::HostId;
use vox_runtime::Fault;

use super::inputs::{Inputs, inputs_of};
use super::pulse::{self, Problem};
use super::{Survey, clause, no_speaker, outputs_of};

pub(super) const ADVICE: &str = "Start PulseAudio or PipeWire with an output connected, or run `vox link HOST` on a machine that has one. Then run `vox doctor`.";

/// With `all` false, only the default output need be there.
pub(super) fn survey(all: bool) -> Result<Survey, Fault> {
    let named = named_server();
    if let Some(server) = named.as_ref().filter(|server| !server.starts_with("unix:")) {
        return through_plugin(server);
    }
    match pulse::sinks() {
        Ok(outputs) => {
            Ok(Survey { outputs, renewable: true, tried: "PulseAudio answers. ".into() })
        }
        Err(Problem::Absent(why)) if named.is_none() => alsa(all, pulse_tried(&why) + " "),
        Err(Problem::Absent(why) | Problem::Unusable(why)) => Err(no_speaker(&pulse_tried(&why))),
    }
}

/// With `all` false, only the default input need be there. The error says what was tried.
pub(super) fn inputs(all: bool) -> Result<Inputs, String> {
    let named = named_server();
    if named.as_ref().is_some_and(|server| !server.starts_with("unix:")) {
        let mut inputs = inputs_of(&alsa_host()?, true);
        inputs.retain(|(device, _)| device.id == "pulse");
        return Ok(inputs);
    }
    match pulse::sources() {
        Ok(inputs) => Ok(inputs),
        Err(Problem::Absent(_)) if named.is_none() => Ok(inputs_of(&alsa_host()?, all)),
        Err(Problem::Absent(why) | Problem::Unusable(why)) => Err(pulse_tried(&why)),
    }
}

fn named_server() -> Option<String> {
    std::env::var("PULSE_SERVER").ok().filter(|server| !server.is_empty())
}

fn pulse_tried(why: &str) -> String {
    match named_server() {
        Some(server) => format!("PulseAudio at {server} (PULSE_SERVER) {why}."),
        None => format!("PulseAudio {why}."),
    }
}

fn alsa_host() -> Result<cpal::Host, String> {
    // ALSA prints a page to stderr for a missing card. This sends it to a buffer, for this thread.
    alsa::Output::local_error_handler().ok();
    cpal::host_from_id(HostId::Alsa).map_err(|error| format!("ALSA failed ({}).", clause(&error)))
}

fn alsa(all: bool, tried: String) -> Result<Survey, Fault> {
    let host = alsa_host().map_err(|why| no_speaker(&format!("{tried}{why}")))?;
    let mut outputs = outputs_of(&host, all);
    outputs.retain(|(device, _)| device.id != "null");
    Ok(Survey { outputs, renewable: false, tried })
}

/// Only `unix:` servers are reached directly. ALSA's plugin takes every form of address.
fn through_plugin(server: &str) -> Result<Survey, Fault> {
    let tried = format!(
        "PulseAudio at {server} (PULSE_SERVER) is not a unix: address, so it takes ALSA's pulse plugin. "
    );
    let mut survey = alsa(true, tried)?;
    survey.outputs.retain_mut(|(device, _)| {
        device.is_default = true;
        device.id == "pulse"
    });
    Ok(survey)
}
