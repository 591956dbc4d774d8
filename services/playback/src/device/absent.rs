//! Stands in for the sound system in a build without it.

use vox_proto::playback::ListDevicesResponse;
use vox_runtime::{Fault, Reason};

use super::input::InputThread;
use super::{DeviceRequest, Event, OutputThread};

pub(super) fn list() -> Result<ListDevicesResponse, Fault> {
    Err(absent())
}

pub(super) fn listen(_: Option<&str>, _: &InputThread) -> Result<(), Fault> {
    Err(Reason::NoMicrophone.because(
        "This `voxd` was built without the `device` feature, so it has no microphone. Build it with that feature, or run `vox link HOST --mic` on a machine that has one.",
    ))
}

pub(super) fn serve(_: &DeviceRequest, thread: &OutputThread) {
    thread.reporter.report(Event::Failed(absent()));
}

fn absent() -> Fault {
    Reason::NoSpeaker.because(
        "This `voxd` was built without the `device` feature, so it has no sound output. Build it with that feature, or run `vox link HOST` on a machine with a speaker.",
    )
}

pub(super) fn recorders() -> Vec<String> {
    Vec::new()
}

pub(super) fn watch_recorders(_: &tokio::sync::watch::Sender<()>) {}
