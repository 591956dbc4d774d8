//! What `local` is in a build without the neural voice.

use std::sync::Arc;

use async_trait::async_trait;
use vox_proto::synth as wire;
use vox_runtime::{Context, Fault, Reason};

use super::{LOCAL, Provider, Unready, Voice};
use crate::models::Models;
use crate::voice_request::VoiceRequest;

pub(super) struct Local;

impl Local {
    pub(super) fn new(_: &Context, _: &Arc<Models>) -> Self {
        Self
    }
}

fn left_out() -> Fault {
    Reason::ProviderUnavailable.because(
        "This voxd was built without the local voice. Build it with the `local-voice` feature, \
         or choose another provider.",
    )
}

#[async_trait]
impl Provider for Local {
    fn name(&self) -> &'static str {
        LOCAL
    }

    fn stands_in(&self) -> bool {
        false
    }

    async fn check(&self) -> Result<(), Fault> {
        Err(left_out())
    }

    async fn voices(&self) -> Result<Vec<wire::Voice>, Fault> {
        Err(left_out())
    }

    async fn voice(&self, _: &VoiceRequest) -> Result<Arc<dyn Voice>, Unready> {
        Err(left_out().into())
    }
}
