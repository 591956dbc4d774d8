//! What `local` is in a build without Whisper.

use vox_runtime::{Context, Fault, Reason};

use super::Recognizer;
use super::hints::Hints;

pub(super) struct Local;

impl Local {
    pub(super) fn new(_: &Context) -> Self {
        Self
    }

    pub(super) async fn model(&self, _: Option<String>, _: String) -> Result<String, Fault> {
        Err(left_out())
    }

    pub(super) async fn recognizer(
        &self,
        _: Option<String>,
        _: Hints,
    ) -> Result<Box<dyn Recognizer>, Fault> {
        Err(left_out())
    }
}

fn left_out() -> Fault {
    Reason::ProviderUnavailable.because(
        "This voxd was built without local recognition. Build it with the `local-recognizer` \
         feature, or set `listen.provider` to a vendor.",
    )
}
