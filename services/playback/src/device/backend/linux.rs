//! Linux: PulseAudio, which PipeWire also speaks, and else ALSA.
//!
//! ALSA is not tried when a server was named or is there, as sound must not go somewhere else.

use std::sync::{Arc, Mutex, PoisonError};

use cpal::HostId;
use cpal::traits::{DeviceTrait, HostTrait};
use vox_runtime::Fault;

use super::inputs::{Inputs, inputs_of};
use super::pulse::{self, Problem};
use super::{Survey, clause, no_speaker, outputs_of};

pub(super) const ADVICE: &str = "Start PulseAudio or PipeWire with an output connected, or set `playback.url` to a machine that has one. Then run `vox doctor`.";

#[derive(Default)]
pub(super) struct Hosts {
    /// Kept for as long as it works: a dropped one leaves its thread and socket behind.
    pulse: Mutex<Option<Arc<cpal::Host>>>,
}

impl Hosts {
    /// With `all` false, only the default output need be there.
    pub(super) fn survey(&self, all: bool) -> Result<Survey, Fault> {
        let named = named_server();
        if let Some(server) = named.as_ref().filter(|server| !server.starts_with("unix:")) {
            return through_plugin(server);
        }
        match self.pulse() {
            Ok(survey) => Ok(survey),
            Err(Problem::Absent(why)) if named.is_none() => alsa(all, pulse_tried(&why) + " "),
            Err(Problem::Absent(why) | Problem::Unusable(why)) => {
                Err(no_speaker(&pulse_tried(&why)))
            }
        }
    }

    fn pulse(&self) -> Result<Survey, Problem> {
        // First, because it can time out, where cpal would leave a thread on a frozen server.
        let sinks = pulse::sinks()?;
        let handles = (self.pulse_handles())
            .map_err(|error| Problem::Unusable(format!("failed ({})", clause(&error))))?;
        let outputs = sinks.into_iter().filter_map(|sink| {
            let handle = handles.iter().find(|h| h.id().is_ok_and(|id| id.id() == sink.id))?;
            Some((sink, handle.clone()))
        });
        Ok(Survey {
            outputs: outputs.collect(),
            renewable: true,
            tried: "PulseAudio answers. ".into(),
        })
    }

    fn pulse_handles(&self) -> Result<Vec<cpal::Device>, cpal::Error> {
        let kept = || self.pulse.lock().unwrap_or_else(PoisonError::into_inner);
        let host = kept().clone();
        if let Some(Ok(handles)) = host.map(|host| host.output_devices()) {
            return Ok(handles.collect());
        }
        let host = Arc::new(cpal::host_from_id(HostId::PulseAudio)?);
        *kept() = Some(host.clone());
        Ok(host.output_devices()?.collect())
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

/// cpal reaches only `unix:` servers. ALSA's plugin takes every form of address.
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
