//! Providers that send the words to a vendor. What differs between vendors is an [`Api`].

mod account;
mod cooldown;
mod elevenlabs;
mod listed;
mod openai;
mod pacing;
mod polly;
mod voice;
mod voice_lists;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use async_trait::async_trait;
use vox_proto::synth as wire;
use vox_redact::Secret;
use vox_runtime::{Context, Fault, Reason, blocking};

use super::{Provider, Unready, Voice, no_voice_speaks, unknown_voice};
use crate::language;
use crate::voice_request::VoiceRequest;
pub(crate) use account::is_about_own_key;
use account::{Account, Api};
use cooldown::Cooldown;
pub(super) use elevenlabs::ElevenLabs;
use listed::Listed;
pub(super) use openai::OpenAi;
pub(super) use polly::Polly;
use voice::CloudVoice;
use voice_lists::VoiceLists;

/// How long a list is waited for when the voice is known without it.
const OPTIONAL_LIST_WAIT: Duration = Duration::from_millis(500);

pub(super) struct Cloud {
    context: Context,
    shared: Arc<Shared>,
}

/// What a provider's voices have in common.
struct Shared {
    api: Box<dyn Api>,
    voice_lists: VoiceLists,
    /// From requests for speech. The list of voices has its own.
    cooldown: Cooldown,
    characters: AtomicU64,
    started: SystemTime,
}

impl Cloud {
    pub(super) fn new(context: &Context, api: impl Api + 'static) -> Self {
        let shared = Shared {
            api: Box::new(api),
            voice_lists: VoiceLists::default(),
            cooldown: Cooldown::default(),
            characters: AtomicU64::new(0),
            started: SystemTime::now(),
        };
        Self { context: context.clone(), shared: Arc::new(shared) }
    }

    async fn with_settings<T: Send + 'static>(
        &self,
        work: impl FnOnce(&dyn Api, &vox_settings::Snapshot) -> Result<T, Fault> + Send + 'static,
    ) -> Result<T, Fault> {
        let (home, shared) = (self.context.home().clone(), self.shared.clone());
        blocking(move || work(shared.api.as_ref(), &home.settings())).await
    }

    async fn account(&self, key: Option<Secret>) -> Result<Arc<dyn Account>, Fault> {
        self.with_settings(move |api, settings| api.account(settings, key)).await
    }

    async fn pick(
        &self,
        account: &Arc<dyn Account>,
        model: &str,
        wanted: &VoiceRequest,
    ) -> Result<Listed, Fault> {
        let name = wanted.voice.as_deref();
        let unlisted = name.and_then(|name| account.unlisted(model, name));
        let sought = name.filter(|_| unlisted.is_none());
        let voice_lists = &self.shared.voice_lists;
        let spare = voice_lists.kept_with(account.info(), sought);
        let listing = match spare.or_else(|| unlisted.is_some().then(Vec::new)) {
            Some(spare) => {
                let fresh = self.list_soon(account, sought, wanted.is_strict).await;
                fresh.unwrap_or(Ok(spare))
            }
            None => voice_lists.get(account.as_ref(), sought, wanted.is_strict).await,
        };
        let mut voices = match listing {
            Ok(voices) => voices,
            Err(fault) if fault.reason() == Reason::BadKey => return Err(fault),
            // Speech may be allowed, and working, when the list is not.
            Err(fault) => return unlisted.ok_or(fault),
        };
        voices.retain(|voice| account.offers(model, voice));
        let Some(name) = name else {
            return self.default_among(voices, account.as_ref(), wanted);
        };
        let found = listed::find(&voices, name).cloned().or(unlisted);
        found.ok_or_else(|| unknown_voice(self.name(), name, listed::distinct_names(&voices)))
    }

    /// The list, unless it is slow. Then it goes on being fetched, for the next speech.
    async fn list_soon(
        &self,
        account: &Arc<dyn Account>,
        sought: Option<&str>,
        is_strict: bool,
    ) -> Option<Result<Vec<Listed>, Fault>> {
        let is_kept = account.info().identity.is_some();
        let (shared, account, sought) =
            (self.shared.clone(), account.clone(), sought.map(str::to_owned));
        let mut listing = Box::pin(async move {
            shared.voice_lists.get(account.as_ref(), sought.as_deref(), is_strict).await
        });
        let listed = tokio::time::timeout(OPTIONAL_LIST_WAIT, &mut listing).await.ok();
        if listed.is_none() && is_kept {
            self.context.spawn_until_stopped(async move { drop(listing.await) });
        }
        listed
    }

    /// It takes a request of its own, so speech in a stored voice does without.
    async fn check_owned(&self, account: &dyn Account, wanted: &VoiceRequest) -> Result<(), Fault> {
        let Some(name) = &wanted.voice else { return Ok(()) };
        let Some(voices) = account.voices_if_lacking(name).await else { return Ok(()) };
        Err(unknown_voice(self.name(), name, listed::distinct_names(&voices)))
    }

    fn default_among(
        &self,
        voices: Vec<Listed>,
        account: &dyn Account,
        wanted: &VoiceRequest,
    ) -> Result<Listed, Fault> {
        let Some(first) = voices.first() else {
            return Err(Reason::VendorRefused.because(format!(
                "Your {} account has no voice to speak with. Add one there, or name one by its id.",
                account.info().title
            )));
        };
        let code = wanted.language.as_deref().unwrap_or(&first.language);
        let mut fitting: Vec<&Listed> = voices.iter().filter(|it| it.speaks(code)).collect();
        fitting.sort_by_key(|voice| !language::same_locale(&voice.language, code));
        let languages = voices.iter().map(|voice| voice.language.as_str());
        let pick = wanted.variant_in(fitting.get(1..).unwrap_or_default()).or(fitting.first());
        pick.map(|it| (*it).clone()).ok_or_else(|| no_voice_speaks(self.name(), code, languages))
    }
}

#[async_trait]
impl Provider for Cloud {
    fn name(&self) -> &'static str {
        self.shared.api.name()
    }

    fn models(&self) -> &[&str] {
        self.shared.api.models()
    }

    fn is_vendor(&self) -> bool {
        true
    }

    async fn check(&self) -> Result<(), Fault> {
        self.account(None).await.map(drop)
    }

    async fn probe(&self, wanted: &VoiceRequest) -> Result<(), Fault> {
        let account = self.account(wanted.api_key.clone()).await?;
        let model = account.model(wanted.model.as_deref())?;
        // Whether speech can do without a list that is forbidden is for `pick` to say.
        if let Err(fault) = self.shared.voice_lists.fetch(account.as_ref()).await
            && fault.reason() != Reason::VendorRefused
        {
            return Err(fault);
        }
        self.check_owned(account.as_ref(), wanted).await?;
        account.probe(&model).await.map_err(|trouble| account.info().explain(&trouble))
    }

    async fn vendor_use(&self) -> Option<wire::VendorUse> {
        let (destination, leaves_machine) =
            self.with_settings(|api, settings| api.destination(settings)).await.ok()?;
        Some(wire::VendorUse {
            destination,
            leaves_machine,
            characters: self.shared.characters.load(Ordering::Relaxed),
            start_time: Some(self.shared.started.into()),
        })
    }

    async fn voices(&self) -> Result<Vec<wire::Voice>, Fault> {
        let account = self.account(None).await?;
        let voices = match account.own_voices().await {
            Some(voices) => voices,
            None => self.shared.voice_lists.fetch(account.as_ref()).await?,
        };
        let model = account.model(None)?;
        Ok(voices.into_iter().filter(|it| account.offers(&model, it)).map(Into::into).collect())
    }

    async fn voice(&self, wanted: &VoiceRequest) -> Result<Arc<dyn Voice>, Unready> {
        let account = self.account(wanted.api_key.clone()).await?;
        let model = account.model(wanted.model.as_deref())?;
        let is_key = |typed: &String| wanted.redactor.finds_secret_in(typed);
        if is_key(&model) || wanted.language.as_ref().is_some_and(is_key) {
            let advice = "The model or language that was given is a key. Give its name.";
            return Err(Reason::UnknownModel.because(advice).into());
        }
        if wanted.is_voice_required {
            self.check_owned(account.as_ref(), wanted).await?;
        }
        let listed = self.pick(&account, &model, wanted).await?;
        Ok(Arc::new(CloudVoice::new(self.shared.clone(), account, model, listed, wanted)))
    }
}
