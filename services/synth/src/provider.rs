//! What every maker of speech offers, and the table of them.

mod cloud;
mod espeak;
#[cfg(feature = "local-voice")]
mod local;
#[cfg(not(feature = "local-voice"))]
#[path = "provider/local/left_out.rs"]
mod local;
mod program;
#[cfg(any(windows, test))]
mod sapi;
mod say;
#[cfg(test)]
pub(crate) mod scripted;
mod system;

use std::sync::Arc;

use async_trait::async_trait;
use futures::stream::BoxStream;
use vox_models::CatalogEntry;
use vox_proto::synth as wire;
use vox_runtime::{Context, Fault, Reason};
use vox_settings::did_you_mean;

use crate::chunk::Chunk;
use crate::models::Models;
pub(crate) use crate::profile::{LOCAL, Profile};
use crate::voice_request::VoiceRequest;
pub(crate) use cloud::is_about_own_key;

/// A piece of speech as it is made. Nothing follows an error, and dropping it stops the work.
pub(crate) type Chunks = BoxStream<'static, Result<Chunk, Fault>>;

#[async_trait]
pub(crate) trait Provider: Send + Sync {
    fn name(&self) -> &'static str;

    /// Its models, the default first. Empty if it has no choice of model.
    fn models(&self) -> &[&str] {
        &[]
    }

    /// Whether it sends the words to a server, on the owner's account.
    fn is_vendor(&self) -> bool {
        false
    }

    /// Whether it may speak in another's place, which a vendor must not.
    fn stands_in(&self) -> bool {
        !self.is_vendor()
    }

    /// Says why it cannot speak, if it cannot.
    async fn check(&self) -> Result<(), Fault>;

    /// Asks a vendor whether the request would be served, in a way that costs nothing.
    async fn probe(&self, _wanted: &VoiceRequest) -> Result<(), Fault> {
        Ok(())
    }

    /// Where it sends the words, if it sends them anywhere.
    async fn vendor_use(&self) -> Option<wire::VendorUse> {
        None
    }

    /// Its voices, the default first.
    async fn voices(&self) -> Result<Vec<wire::Voice>, Fault>;

    /// Finds the voice that is asked for. The first sound waits for this, so it loads no model.
    /// A provider that has models checks the one that is named.
    async fn voice(&self, wanted: &VoiceRequest) -> Result<Arc<dyn Voice>, Unready>;
}

/// One voice, set to one pace and mood.
pub(crate) trait Voice: Send + Sync {
    fn profile(&self) -> &Profile;

    /// Set for a vendor's voice: it takes this many bytes of sentences at once, and begins on them
    /// as soon as `speak` is called. Any other takes one sentence, and works only as it is read.
    fn longest_request(&self) -> Option<usize> {
        None
    }

    /// Speaks one piece. Text in a script that it cannot read is `UnreadableScript`.
    fn speak(self: Arc<Self>, spoken: String) -> Chunks;

    /// Does whatever would otherwise slow its first sentence.
    fn warm_up(self: Arc<Self>) {}

    /// Whether it, or what it made, may be damaged, so that this must not be kept.
    fn is_damaged(&self) -> bool {
        false
    }
}

/// Why a provider has no voice for a request.
#[derive(Debug)]
pub(crate) struct Unready {
    pub(crate) fault: Fault,
    /// The download that would mend it.
    pub(crate) needs: Option<&'static CatalogEntry>,
}

impl From<Fault> for Unready {
    fn from(fault: Fault) -> Self {
        Self { fault, needs: None }
    }
}

/// Every provider: the default first, and the rest in the order that they stand in.
#[derive(Clone)]
pub(crate) struct Providers(Arc<[Box<dyn Provider>]>);

impl Providers {
    pub(crate) fn new(context: &Context, models: &Arc<Models>) -> Self {
        Self::of(vec![
            Box::new(local::Local::new(context, models)),
            #[cfg(windows)]
            Box::new(system::System::<sapi::Sapi>::new()),
            Box::new(system::System::<say::Say>::new()),
            Box::new(system::System::<espeak::Espeak>::new()),
            Box::new(cloud::Cloud::new(context, cloud::ElevenLabs::default())),
            Box::new(cloud::Cloud::new(context, cloud::OpenAi::default())),
            Box::new(cloud::Cloud::new(context, cloud::Polly::default())),
        ])
    }

    pub(crate) fn of(providers: Vec<Box<dyn Provider>>) -> Self {
        Self(providers.into())
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &dyn Provider> {
        self.0.iter().map(AsRef::as_ref)
    }

    pub(crate) fn named(&self, name: Option<&str>) -> Result<&dyn Provider, Fault> {
        let name = name.unwrap_or(LOCAL);
        self.iter().find(|provider| provider.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let hint = did_you_mean(name, self.iter().map(Provider::name));
            Reason::UnknownProvider.because(format!("There is no provider {name:?}. {hint}"))
        })
    }

    pub(crate) fn is_vendor(&self, wanted: &VoiceRequest) -> bool {
        self.named(wanted.provider.as_deref()).is_ok_and(Provider::is_vendor)
    }

    /// The voice that was asked for, and no stand-in.
    pub(crate) async fn voice(&self, wanted: &VoiceRequest) -> Result<Arc<dyn Voice>, Unready> {
        let provider = self.named(wanted.provider.as_deref())?;
        if let (Some(model), []) = (&wanted.model, provider.models()) {
            return Err(unknown_model(provider.name(), model, &[]).into());
        }
        provider.voice(wanted).await
    }
}

fn unknown_model(provider: &str, model: &str, known: &[&str]) -> Fault {
    let hint = match known {
        [] => "It has no choice of model, so leave that unset and choose a voice.".into(),
        known => did_you_mean(model, known.iter().copied()),
    };
    Reason::UnknownModel.because(format!("The {provider} provider has no model {model:?}. {hint}"))
}

fn unknown_voice<'a>(provider: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Fault {
    let hint = did_you_mean(name, known);
    Reason::UnknownVoice.because(format!("The {provider} provider has no voice {name:?}. {hint}"))
}

fn no_voice_speaks<'a>(provider: &str, code: &str, known: impl Iterator<Item = &'a str>) -> Fault {
    let mut known: Vec<String> = known.map(crate::language::base).collect();
    known.sort();
    known.dedup();
    let hint = did_you_mean(code, known.iter().map(String::as_str));
    Reason::UnknownVoice
        .because(format!("The {provider} provider has no voice for the language {code:?}. {hint}"))
}
