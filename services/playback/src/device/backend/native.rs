//! A platform with one sound system: macOS and Windows.

use cpal::traits::{DeviceTrait, HostTrait};
use vox_proto::playback::Device;
use vox_runtime::Fault;

use super::inputs::{Inputs, inputs_of};
use super::{OutputList, outputs_of};

pub(super) const ADVICE: &str =
    "Connect an output and choose it in the system's sound settings, then run `vox doctor`.";

/// With `all` false, only the default output need be there.
pub(super) fn outputs(all: bool) -> Result<OutputList, Fault> {
    let host = cpal::default_host();
    let (name, outputs) = (host.id().name(), with_bluetooth(outputs_of(&host, all)));
    let tried = format!("{name} was asked. ");
    Ok(OutputList { outputs, renewable: false, server: name.into(), tried })
}

/// With `all` false, only the default input need be there.
pub(super) fn inputs(all: bool) -> Result<Inputs, String> {
    Ok(with_bluetooth(inputs_of(&cpal::default_host(), all)))
}

/// The id of the default input now.
pub(super) fn default_input() -> Option<String> {
    Some(cpal::default_host().default_input_device()?.id().ok()?.id().into())
}

#[cfg(target_os = "macos")]
fn with_bluetooth<T>(mut devices: Vec<(Device, T)>) -> Vec<(Device, T)> {
    let transports = super::bluetooth::transports();
    devices.iter_mut().for_each(|(device, _)| super::bluetooth::mark(device, &transports));
    devices
}

/// cpal has told already.
#[cfg(not(target_os = "macos"))]
fn with_bluetooth<T>(devices: Vec<(Device, T)>) -> Vec<(Device, T)> {
    devices
}

pub(crate) fn recorders() -> Vec<String> {
    vox_desktop::recorders()
}

/// Nothing tells of a change.
pub(crate) fn watch_recorders(_: &tokio::sync::watch::Sender<()>) {}
