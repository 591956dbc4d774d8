//! Stands in for the sound system in a build without it.

use vox_proto::playback::v1::ListDevicesResponse;
use vox_runtime::{Fault, Reason};

use super::input::Intake;
use super::{Event, Port, Wish};

#[derive(Default)]
pub(super) struct Backend;

impl Backend {
    pub(super) fn list(&self) -> Result<ListDevicesResponse, Fault> {
        Err(absent())
    }

    pub(super) fn listen(&self, _: Option<&str>, _: &Intake) -> Result<(), Fault> {
        Err(Reason::NoMicrophone.because(
            "This `voxd` was built without the `device` feature, so it has no microphone. Build it with that feature, or run `vox link HOST --mic` on a machine that has one.",
        ))
    }

    pub(super) fn serve(&self, _: &Wish, port: &Port) {
        port.reporter().report(Event::Failed(absent()));
    }
}

fn absent() -> Fault {
    Reason::NoSpeaker.because(
        "This `voxd` was built without the `device` feature, so it has no sound output. Build it with that feature, or set `playback.url` to a machine with a speaker.",
    )
}
