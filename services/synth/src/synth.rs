//! What the service's calls share.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::Semaphore;
use vox_proto::synth::Voicing;
use vox_redact::Redactor;
use vox_runtime::{Context, Fault, Reason, blocking};

use crate::cache::Cache;
use crate::history::History;
use crate::models::{Models, Retry};
use crate::opening::{self, Openings};
use crate::passage::Passage;
use crate::pieces::Pieces;
use crate::pronunciations::Pronunciations;
use crate::provider::{Providers, Unready, is_about_own_key};
use crate::speak::{CallOrder, Unqueued};
use crate::voice_chain::{Fallback, VoiceChain, VoiceChoice};
use crate::voice_request::VoiceRequest;

/// The same as playback's queue holds.
const MOST_WAITING: usize = 256;

pub(crate) struct Synth {
    pub(crate) context: Context,
    pub(crate) providers: Providers,
    pub(crate) models: Arc<Models>,
    pub(crate) cache: Arc<Cache>,
    pub(crate) pieces: Arc<Pieces>,
    pub(crate) openings: Openings,
    pub(crate) history: Arc<History>,
    pub(crate) pronunciations: Arc<Pronunciations>,
    pub(crate) order: CallOrder,
    pub(crate) unqueued: Unqueued,
    /// A permit for each utterance that waits for a download or a vendor, and so has no ticket yet.
    pub(crate) wait_permits: Semaphore,
    latest_fallback: Mutex<Option<Fault>>,
}

impl Synth {
    pub(crate) fn new(
        context: Context,
        store: vox_models::Store,
        providers: impl FnOnce(&Context, &Arc<Models>) -> Providers,
    ) -> Arc<Self> {
        let cache = Arc::new(Cache::new(context.home()));
        let models = Arc::new(Models::new(&context, store, &cache));
        Arc::new(Self {
            providers: providers(&context, &models),
            models,
            pieces: Arc::new(Pieces::new(&cache)),
            cache,
            openings: Openings::default(),
            history: History::start(&context),
            pronunciations: Arc::new(Pronunciations::new(context.home())),
            order: CallOrder::new(&context),
            unqueued: Unqueued::default(),
            wait_permits: Semaphore::new(MOST_WAITING),
            latest_fallback: Mutex::default(),
            context,
        })
    }

    /// Gets the text rules and the user's voice ready. It downloads nothing.
    pub(crate) async fn warm_up(self: Arc<Self>) {
        let pronunciations = self.pronunciations.clone();
        let rules = tokio::task::spawn_blocking(move || {
            vox_speakable::warm_up();
            pronunciations.current();
        });
        let voice = async {
            let settings = self.context.settings().await;
            let wanted =
                VoiceRequest::new(vox_runtime::voicing(&settings), &settings.redactor).ok()?;
            match self.providers.voice(&wanted).await {
                Ok(voice) => Some(voice),
                Err(_) => self.providers.voice(&wanted.for_stand_in(None)).await.ok(),
            }
        };
        if let Some(Some(voice)) = self.context.stopping().run_until_cancelled(voice).await {
            voice.warm_up();
        }
        drop(rules.await);
    }

    pub(crate) async fn prepare(
        &self,
        markdown: String,
        wanted: &VoiceRequest,
    ) -> Result<Passage, Fault> {
        let (pronunciations, redactor) = (self.pronunciations.clone(), wanted.redactor.clone());
        let language = wanted.text_language.clone();
        blocking(move || {
            let lexicon = &pronunciations.current().lexicon;
            Passage::new(vox_speakable::sentences_in(
                &markdown,
                language.as_deref(),
                lexicon,
                &redactor,
            ))
        })
        .await
    }

    /// It downloads nothing, and calls no vendor.
    pub(crate) async fn prepare_openings(
        &self,
        texts: &[String],
        wanted: &VoiceRequest,
    ) -> Result<(), Fault> {
        if self.providers.is_vendor(wanted) {
            return Ok(());
        }
        let Some(voice) =
            self.providers.voice(wanted).await.ok().and_then(|it| opening::voice_for(&it))
        else {
            return Ok(());
        };
        for text in texts.iter().filter(|text| text.len() <= opening::LONGEST) {
            // With a word after it, it is read as it will be in a sentence.
            let passage = self.prepare(format!("{text} go"), wanted).await?;
            let Some(spoken) = passage.lines[0].spoken.strip_suffix(" go") else { continue };
            let mut piece = self.pieces.shared(&voice, spoken).await;
            while piece.next().await?.is_some() {}
            self.openings.add(spoken);
        }
        Ok(())
    }

    pub(crate) async fn voice_chain(
        &self,
        wanted: &VoiceRequest,
        mode: Fallback,
    ) -> Result<VoiceChoice, Fault> {
        VoiceChain::choose(&self.providers, &self.models, wanted, mode).await
    }

    pub(crate) fn note_fallback(&self, fallback: Option<Fault>) {
        if fallback.as_ref().is_some_and(wants_default_voice) {
            self.fetch_stand_in();
        }
        if !fallback.as_ref().is_some_and(is_about_own_key) {
            *self.latest_fallback.lock() = fallback;
        }
    }

    /// Someone who began with a vendor or Kokoro has never needed the local voice, until now.
    fn fetch_stand_in(&self) {
        let (providers, models) = (self.providers.clone(), self.models.clone());
        self.context.spawn(async move {
            if let Ok(plain) = VoiceRequest::new(Voicing::default(), &Redactor::new([]))
                && let Err(Unready { needs: Some(entry), .. }) = providers.voice(&plain).await
            {
                drop(models.fetch(entry, Retry::AfterPause));
            }
        });
    }

    pub(crate) fn latest_fallback(&self) -> Option<Fault> {
        self.latest_fallback.lock().clone()
    }
}

/// Whether the default voice would be the best stand-in.
fn wants_default_voice(fault: &Fault) -> bool {
    use Reason::*;
    let reasons =
        [NoKey, BadKey, QuotaSpent, ModelRetired, RateLimited, VendorRefused, VendorUnavailable];
    reasons.contains(&fault.reason()) || fault.reason() == VoiceTooSlow
}
