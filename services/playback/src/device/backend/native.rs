//! A platform with one sound system, such as macOS.

use vox_runtime::Fault;

use super::inputs::{Inputs, inputs_of};
use super::{OutputList, outputs_of};

pub(super) const ADVICE: &str =
    "Connect an output and choose it in the system's sound settings, then run `vox doctor`.";

/// With `all` false, only the default output need be there.
pub(super) fn outputs(all: bool) -> Result<OutputList, Fault> {
    let host = cpal::default_host();
    let (name, outputs) = (host.id().name(), outputs_of(&host, all));
    let tried = format!("{name} was asked. ");
    Ok(OutputList { outputs, renewable: false, server: name.into(), tried })
}

/// With `all` false, only the default input need be there.
pub(super) fn inputs(all: bool) -> Result<Inputs, String> {
    Ok(inputs_of(&cpal::default_host(), all))
}
