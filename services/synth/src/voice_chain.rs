//! Who speaks: the voice that was asked for, and those that stand in for it.

use std::sync::Arc;

use vox_models::{CatalogEntry, KOKORO};
use vox_runtime::{Fault, Reason};

use crate::language;
use crate::models::{Models, Retry};
use crate::provider::{LOCAL, Profile, Provider, Providers, Unready, Voice};
use crate::voice_request::VoiceRequest;

/// What a request does about a voice that it cannot have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fallback {
    /// Refuses a name that is unknown, and waits for a download.
    Exact,
    /// Takes whatever can speak now.
    Notice,
}

#[expect(clippy::large_enum_variant, reason = "it is taken apart as soon as it is returned")]
pub(crate) enum VoiceChoice {
    Ready(VoiceChain),
    /// Choose again with [`VoiceChain::after_download`].
    Awaits(&'static CatalogEntry),
}

/// One provider's voices for one language. When one fails, the others are likely to.
#[derive(Clone, PartialEq, Eq)]
struct VoiceGroup(&'static str, String);

impl VoiceGroup {
    fn of(voice: &dyn Voice) -> Self {
        // Piper can stand in for Kokoro.
        let Profile { provider, model, language, .. } = voice.profile();
        Self(if model == KOKORO.name { KOKORO.name } else { provider }, language::base(language))
    }
}

/// The voices of one utterance.
pub(crate) struct VoiceChain {
    providers: Providers,
    pub(crate) wanted: VoiceRequest,
    /// The voice to try first, while it works.
    preferred: Option<Arc<dyn Voice>>,
    /// The language that a stand-in had best speak.
    language: Option<String>,
    broken: Vec<VoiceGroup>,
    /// Those that could not read the present sentence.
    unreadable: Vec<VoiceGroup>,
    /// Why a voice first had to give way.
    pub(crate) fallback: Option<Fault>,
}

impl VoiceChain {
    /// Fails only for a bad request.
    pub(crate) async fn choose(
        providers: &Providers,
        models: &Models,
        wanted: &VoiceRequest,
        mode: Fallback,
    ) -> Result<VoiceChoice, Fault> {
        let chain = Self::new(providers, wanted);
        let Unready { fault, needs } = match providers.voice(wanted).await {
            Ok(voice) => return Ok(VoiceChoice::Ready(chain.preferring(voice))),
            Err(unready) => unready,
        };
        if !wanted.is_voice_required
            && wanted.voice.is_some()
            && let Some(voice) = chain.vendor_default(&fault).await
        {
            let name = &voice.profile().name;
            let fallback = Some(fault.reason().because(format!("{fault} {name} stands in.")));
            return Ok(VoiceChoice::Ready(Self { fallback, ..chain }.preferring(voice)));
        }
        let chain = match (needs, mode) {
            (Some(entry), Fallback::Exact) => return Ok(VoiceChoice::Awaits(entry)),
            _ if wanted.is_strict => return Err(fault),
            (Some(entry), Fallback::Notice) => {
                models.fetch(entry, Retry::AfterPause);
                chain.without(entry, models.why_not_ready(entry, fault.reason()))
            }
            (None, Fallback::Exact) => chain.unless_misnamed(fault).await?,
            (None, Fallback::Notice) => chain.with_default(models, fault).await,
        };
        Ok(VoiceChoice::Ready(chain))
    }

    pub(crate) async fn after_download(
        providers: &Providers,
        wanted: &VoiceRequest,
        entry: &CatalogEntry,
        download: Result<(), Fault>,
    ) -> Self {
        let chain = Self::new(providers, wanted);
        match providers.voice(wanted).await {
            Ok(voice) => chain.preferring(voice),
            Err(Unready { fault, .. }) => {
                // The provider tells of the same failure, and also of why there was a download.
                let untold = download.err().filter(|it| it.reason() != fault.reason());
                chain.without(entry, untold.unwrap_or(fault))
            }
        }
    }

    fn new(providers: &Providers, wanted: &VoiceRequest) -> Self {
        Self {
            providers: providers.clone(),
            wanted: wanted.clone(),
            preferred: None,
            language: wanted.language.clone(),
            broken: Vec::new(),
            unreadable: Vec::new(),
            fallback: None,
        }
    }

    fn preferring(self, voice: Arc<dyn Voice>) -> Self {
        Self { language: Some(voice.profile().language.clone()), preferred: Some(voice), ..self }
    }

    fn without(self, entry: &CatalogEntry, why: Fault) -> Self {
        let broken = vec![VoiceGroup(LOCAL, language::base(entry.language))];
        Self { broken, fallback: Some(why), ..self }
    }

    /// Goes on with stand-ins, unless the caller named something that cannot be had here.
    async fn unless_misnamed(self, fault: Fault) -> Result<Self, Fault> {
        let is_default =
            self.wanted.provider.as_ref().is_none_or(|name| name.eq_ignore_ascii_case(LOCAL));
        let chain = Self { fallback: Some(fault.clone()), ..self };
        match (fault.reason(), &chain.wanted.voice, chain.language.clone()) {
            (Reason::UnknownVoice, None, Some(code)) => match chain.speaking(&[&code]).await {
                Some(voice) => Ok(chain.preferring(voice)),
                None => Err(fault),
            },
            (Reason::UnknownProvider | Reason::UnknownVoice | Reason::UnknownModel, ..) => {
                Err(fault)
            }
            (Reason::ProviderUnavailable, ..) if !is_default => Err(fault),
            _ => Ok(chain),
        }
    }

    /// Prefers the provider's default voice, or else the default provider's.
    async fn with_default(self, models: &Models, fault: Fault) -> Self {
        let plain = self.wanted.for_stand_in(self.language.as_deref());
        let (provider, api_key) = (self.wanted.provider.clone(), self.wanted.api_key.clone());
        // A vendor that has just failed is not waited for a second time.
        let own = (!self.providers.is_vendor(&self.wanted)
            || fault.reason() == Reason::UnknownModel)
            .then(|| VoiceRequest { provider, api_key, ..plain.clone() });
        let chain = Self { fallback: Some(fault), ..self };
        for plain in own.into_iter().chain([plain]) {
            match chain.providers.voice(&plain).await {
                Ok(voice) => return chain.preferring(voice),
                Err(Unready { needs: Some(entry), .. }) => {
                    drop(models.fetch(entry, Retry::AfterPause))
                }
                Err(_) => {}
            }
        }
        chain
    }

    /// Vendors withdraw voices, and then their own default is the best stand-in.
    async fn vendor_default(&self, why: &Fault) -> Option<Arc<dyn Voice>> {
        let is_vendor = self.providers.is_vendor(&self.wanted);
        if why.reason() != Reason::UnknownVoice || !is_vendor || self.wanted.is_strict {
            return None;
        }
        let default = VoiceRequest { voice: None, variant: 0, ..self.wanted.clone() };
        self.providers.voice(&default).await.ok()
    }

    /// An English voice makes way for one of the language that `text` is in. Other scripts are dealt
    /// with a sentence at a time, as a voice refuses them. A vendor's voice reads any language.
    pub(crate) async fn follow_language_of(&mut self, text: &str) {
        let is_english = self.language.as_deref().is_none_or(|code| language::base(code) == "en");
        if !is_english || self.wanted.language.is_some() || self.providers.is_vendor(&self.wanted) {
            return;
        }
        let found = vox_speakable::language(text)
            .filter(|code| *code != "en" && language::is_in_latin(text));
        let Some(code) = found else { return };
        let Some(voice) = self.speaking(&[code]).await else { return };
        let was_neural = self.preferred.as_ref().is_some_and(|it| it.profile().provider == LOCAL);
        if was_neural && voice.profile().provider != LOCAL {
            self.fallback = Some(Reason::NoNeuralVoice.because(format!(
                "No neural voice speaks that language, so the system's does. `vox models pull {code}` fetches one."
            )));
        }
        (self.language, self.preferred) = (Some(code.into()), Some(voice));
    }

    /// Why no voice can speak.
    pub(crate) fn why_none(&self) -> Fault {
        let unknown =
            || Reason::ProviderUnavailable.because("No voice can speak. Run `vox doctor`.");
        self.fallback.clone().unwrap_or_else(unknown)
    }

    /// The voice that the utterance is expected to be in. With `None`, nothing can begin it.
    pub(crate) async fn opening(&mut self, sentence: &str) -> Option<Arc<dyn Voice>> {
        match self.first_for(sentence).await {
            Some(voice) => Some(voice),
            // Later sentences may be in another script.
            None => self.first_for("").await,
        }
    }

    /// The first voice to try on a new sentence.
    pub(crate) async fn first_for(&mut self, text: &str) -> Option<Arc<dyn Voice>> {
        self.unreadable.clear();
        match &self.preferred {
            Some(preferred) => Some(preferred.clone()),
            None => self.stand_in(text).await,
        }
    }

    /// The voice to try on what `failed` left of a sentence.
    pub(crate) async fn next_for(
        &mut self,
        text: &str,
        failed: &dyn Voice,
        why: &Fault,
    ) -> Option<Arc<dyn Voice>> {
        let is_first_failure = self.fallback.is_none();
        self.fallback.get_or_insert_with(|| why.clone());
        if is_first_failure
            && let Some(voice) = self.vendor_default(why).await
            && voice.profile().name != failed.profile().name
        {
            return Some(self.preferred.insert(voice).clone());
        }
        let group = VoiceGroup::of(failed);
        if why.reason() == Reason::UnreadableScript {
            self.unreadable.push(group);
        } else {
            self.preferred.take_if(|preferred| VoiceGroup::of(preferred.as_ref()) == group);
            self.broken.push(group);
        }
        self.stand_in(text).await
    }

    async fn stand_in(&self, text: &str) -> Option<Arc<dyn Voice>> {
        if let Some(code) = self.language.as_deref().filter(|code| language::reads(code, text))
            && let Some(voice) = self.speaking(&[code]).await
        {
            return Some(voice);
        }
        let likely = language::likely_for(text);
        let found = vox_speakable::language(text).filter(|code| likely.contains(code));
        self.speaking(&Vec::from_iter(found.into_iter().chain(likely.iter().copied()))).await
    }

    /// The best provider's voice for any of these languages. Nothing is downloaded for it.
    async fn speaking(&self, codes: &[&str]) -> Option<Arc<dyn Voice>> {
        let may_stand_in = |it: &&dyn Provider| it.stands_in() && !self.wanted.is_strict;
        let providers: Vec<_> = self.providers.iter().filter(may_stand_in).collect();
        for provider in providers {
            for code in codes {
                let group = VoiceGroup(provider.name(), language::base(code));
                if !self.broken.contains(&group)
                    && !self.unreadable.contains(&group)
                    && let Ok(voice) = provider.voice(&self.wanted.for_stand_in(Some(code))).await
                    && VoiceGroup::of(voice.as_ref()) == group
                {
                    return Some(voice);
                }
            }
        }
        None
    }
}
