//! Piper voices, run in this process.

mod loaded;
mod roster;
#[cfg(test)]
mod tests;
mod tone;
mod voice;

use std::sync::Arc;

use async_trait::async_trait;
use vox_proto::synth::v1 as wire;
use vox_runtime::{Context, Fault, blocking};

use super::{LOCAL, Provider, Unready, Voice};
use crate::models::Models;
use crate::voice_request::VoiceRequest;
use loaded::Loaded;
use roster::Roster;
use tone::Tone;
use voice::LocalVoice;

pub(super) struct Local {
    roster: Arc<Roster>,
    loaded: Arc<Loaded>,
}

impl Local {
    pub(super) fn new(context: &Context, models: &Arc<Models>) -> Self {
        Self { roster: Arc::new(Roster::new(models)), loaded: Loaded::start(context, models) }
    }
}

#[async_trait]
impl Provider for Local {
    fn name(&self) -> &'static str {
        LOCAL
    }

    fn stands_in(&self) -> bool {
        true
    }

    async fn check(&self) -> Result<(), Fault> {
        let roster = self.roster.clone();
        blocking(move || roster.check()).await
    }

    async fn voices(&self) -> Result<Vec<wire::Voice>, Fault> {
        let roster = self.roster.clone();
        blocking(move || Ok(roster.list())).await
    }

    async fn voice(&self, voice_request: &VoiceRequest) -> Result<Arc<dyn Voice>, Unready> {
        let roster = self.roster.clone();
        let (name, language) = (voice_request.voice.clone(), voice_request.language.clone());
        let pick =
            blocking(move || Ok(roster.pick(name.as_deref(), language.as_deref()))).await??;
        Ok(Arc::new(LocalVoice::new(pick, Tone::of(voice_request), self.loaded.clone())))
    }
}
