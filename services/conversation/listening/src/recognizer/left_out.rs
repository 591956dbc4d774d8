//! What `local` is in a build without Whisper.

use vox_runtime::{Context, Fault, Reason};
use vox_settings::Snapshot;

use super::Recognizer;
use super::parameters::Parameters;

pub(super) struct Local;

impl Local {
    pub(super) fn new(
        _: &Context,
        _: vox_models::Store,
        _: std::sync::Arc<vox_models::Recognizers>,
    ) -> Self {
        Self
    }

    pub(super) async fn model(&self, _: &Snapshot) -> Result<String, Fault> {
        Err(left_out())
    }

    pub(super) async fn open(&self, _: Parameters) -> Result<Box<dyn Recognizer>, Fault> {
        Err(left_out())
    }
}

fn left_out() -> Fault {
    Reason::ProviderUnavailable.because(
        "This voxd was built without local recognition. Build it with the `local-recognizer` \
         feature, or set `listen.provider` to a vendor.",
    )
}
