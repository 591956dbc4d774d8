//! Piper and Kokoro voices, run in this process.

mod kokoro;
mod loaded;
#[cfg(test)]
mod tests;
mod tone;
mod voice;
mod voice_list;

use std::sync::Arc;

use async_trait::async_trait;
use vox_proto::synth as wire;
use vox_runtime::{Context, Fault, blocking};

use super::{LOCAL, Provider, Unready, Voice, unknown_model};
use crate::models::Models;
use crate::voice_request::VoiceRequest;
use kokoro::Kokoro;
use loaded::Loaded;
use tone::Tone;
use voice::LocalVoice;
use voice_list::VoiceList;

const MODELS: [&str; 2] = ["piper", "kokoro"];

pub(super) struct Local {
    voice_list: Arc<VoiceList>,
    loaded: Arc<Loaded>,
    kokoro: Arc<Kokoro>,
}

impl Local {
    pub(super) fn new(context: &Context, models: &Arc<Models>) -> Self {
        let voice_list = Arc::new(VoiceList::new(models));
        Self {
            voice_list,
            loaded: Loaded::start(context, models),
            kokoro: Kokoro::start(context, models),
        }
    }
}

#[async_trait]
impl Provider for Local {
    fn name(&self) -> &'static str {
        LOCAL
    }

    fn models(&self) -> &[&str] {
        &MODELS
    }

    async fn check(&self) -> Result<(), Fault> {
        let voice_list = self.voice_list.clone();
        blocking(move || voice_list.check()).await
    }

    async fn voices(&self) -> Result<Vec<wire::Voice>, Fault> {
        let voice_list = self.voice_list.clone();
        blocking(move || Ok(voice_list.list().into_iter().chain(kokoro::voices()).collect())).await
    }

    async fn voice(&self, wanted: &VoiceRequest) -> Result<Arc<dyn Voice>, Unready> {
        if let Some(model) =
            wanted.model.as_ref().filter(|it| !MODELS.contains(&it.to_lowercase().as_str()))
        {
            return Err(unknown_model(LOCAL, model, &MODELS).into());
        }
        if kokoro::is_wanted(wanted) {
            return self.kokoro.voice(wanted).await;
        }
        let voice_list = self.voice_list.clone();
        let (name, language) = (wanted.voice.clone(), wanted.language.clone());
        let pick =
            blocking(move || Ok(voice_list.pick(name.as_deref(), language.as_deref()))).await??;
        Ok(Arc::new(LocalVoice::new(pick, Tone::of(wanted), self.loaded.clone())))
    }
}
