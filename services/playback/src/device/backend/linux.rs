//! Linux: PulseAudio, which PipeWire also speaks, and else ALSA.
//!
//! ALSA is not tried when a server was named or is there, as sound must not go somewhere else.

use cpal::HostId;
use vox_runtime::Fault;

use super::inputs::{Inputs, inputs_of};
use super::pulse::{self, Addresses, Problem};
use super::{OutputList, clause, no_speaker, outputs_of};

pub(super) const ADVICE: &str = "Start PulseAudio or PipeWire with an output connected, or run `vox link HOST` on a machine that has one. Then run `vox doctor`.";

/// With `all` false, only the default output need be there.
pub(super) fn outputs(all: bool) -> Result<OutputList, Fault> {
    let addresses = Addresses::here();
    if let Some(server) = remote(&addresses) {
        return through_plugin(server);
    }
    match pulse::sinks(&addresses) {
        Ok((outputs, server)) => {
            let tried = "PulseAudio answers. ".into();
            Ok(OutputList { outputs, renewable: true, server, tried })
        }
        Err(problem @ Problem::Absent(_)) if addresses.named.is_none() => {
            alsa(all, pulse_tried(&addresses, problem) + " ")
        }
        Err(problem) => Err(no_speaker(&pulse_tried(&addresses, problem))),
    }
}

/// With `all` false, only the default input need be there. The error says what was tried.
pub(super) fn inputs(all: bool) -> Result<Inputs, String> {
    let addresses = Addresses::here();
    if remote(&addresses).is_some() {
        let mut inputs = inputs_of(&alsa_host()?, true);
        inputs.retain(|(device, _)| device.id == "pulse");
        return Ok(inputs);
    }
    match pulse::sources(&addresses) {
        Ok(inputs) => Ok(inputs),
        Err(Problem::Absent(_)) if addresses.named.is_none() => Ok(inputs_of(&alsa_host()?, all)),
        Err(problem) => Err(pulse_tried(&addresses, problem)),
    }
}

/// ALSA's default input keeps one id, whatever is behind it.
pub(super) fn default_input() -> Option<String> {
    None
}

fn remote(addresses: &Addresses) -> Option<&str> {
    addresses.named.as_deref().filter(|_| !addresses.has_named_socket() && addresses.has_remote())
}

/// It cannot know that no server runs, only that none is where this process was told to look.
fn pulse_tried(addresses: &Addresses, problem: Problem) -> String {
    let named = addresses.named.as_ref().map(|it| format!(" at {it}")).unwrap_or_default();
    match problem {
        Problem::Unusable(why) => format!("PulseAudio {why}."),
        Problem::Absent(why) => format!(
            "PulseAudio{named} {why}. If other programs have sound, the daemon lacks their PULSE_SERVER or XDG_RUNTIME_DIR: run `vox daemon restart` where they work."
        ),
    }
}

fn alsa_host() -> Result<cpal::Host, String> {
    // ALSA prints a page to stderr for a missing card. This sends it to a buffer, for this thread.
    alsa::Output::local_error_handler().ok();
    cpal::host_from_id(HostId::Alsa).map_err(|error| format!("ALSA failed ({}).", clause(&error)))
}

fn alsa(all: bool, tried: String) -> Result<OutputList, Fault> {
    let host = alsa_host().map_err(|why| no_speaker(&format!("{tried}{why}")))?;
    let mut outputs = outputs_of(&host, all);
    outputs.retain(|(device, _)| device.id != "null");
    Ok(OutputList { outputs, renewable: false, server: "alsa".into(), tried })
}

/// Only sockets are reached directly. ALSA's plugin takes every form of address.
fn through_plugin(server: &str) -> Result<OutputList, Fault> {
    let tried =
        format!("PulseAudio at {server} is on a network, so it takes ALSA's pulse plugin. ");
    let mut list = OutputList { server: server.into(), ..alsa(true, tried)? };
    list.outputs.retain_mut(|(device, _)| {
        device.is_default = true;
        device.id == "pulse"
    });
    Ok(list)
}

pub(crate) fn recorders() -> Vec<String> {
    pulse::recorders::list(&Addresses::here()).unwrap_or_default()
}

pub(crate) fn watch_recorders(news: &tokio::sync::watch::Sender<()>) {
    pulse::recorders::watch(&Addresses::here(), news).ok();
}
