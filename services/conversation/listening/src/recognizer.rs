//! Whoever turns a passage of speech into words.

mod cloud;
#[cfg_attr(not(feature = "local-recognizer"), path = "recognizer/left_out.rs")]
mod local;
mod parameters;
mod scribe_live;
mod words;

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::watch;
use vox_models::Store;
use vox_runtime::{Context, Fault, blocking};
use vox_settings::Snapshot;
use vox_settings::keys::{self, Recognizer as Provider};
use vox_vendor::{Account, ELEVENLABS_CODES, OPENAI_CODES, Vendor};

use self::cloud::Cloud;
use self::local::Local;
use self::parameters::Parameters;
use self::scribe_live::ScribeLive;
use crate::voices::{Judge, Voices};
use crate::{Options, Speaker, Utterance, noise};

const MOST_AT_ONCE: usize = 3;
/// The least quiet that a passage ends with, so that its last sound is whole.
const SHORTEST_LULL: Duration = Duration::from_millis(240);

#[tonic::async_trait]
pub(crate) trait Recognizer: Send + Sync {
    /// How far into a closing pause of this length it is worth starting, in case the speech is over.
    fn lull(&self, pause: Duration) -> Duration;

    /// Dropping the future stops the work.
    async fn recognize(&self, speech: Speech) -> Result<Utterance, Fault>;
}

/// A passage's audio so far.
pub(crate) struct PassageAudio {
    pub(crate) samples: Vec<i16>,
    pub(crate) is_whole: bool,
}

/// A passage of at most 30 s, which may still be being spoken.
#[derive(Clone)]
pub(crate) struct Speech(pub(crate) watch::Receiver<PassageAudio>);

impl Speech {
    pub(crate) async fn whole(&mut self) -> Vec<i16> {
        self.run(0, usize::MAX).await
    }

    /// Waits for the `length` samples from `start`. They are fewer only at the end.
    async fn run(&mut self, start: usize, length: usize) -> Vec<i16> {
        let is_ready =
            |audio: &PassageAudio| audio.is_whole || audio.samples.len() - start >= length;
        let run =
            |audio: &PassageAudio| audio.samples.iter().skip(start).take(length).copied().collect();
        let run = self.0.wait_for(is_ready).await.map(|audio| run(&audio));
        match run {
            Ok(run) => run,
            // It was discarded, and this work is being stopped.
            Err(_) => std::future::pending().await,
        }
    }
}

/// What the audio comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Input {
    Live,
    File,
}

pub(crate) struct Recognizers {
    pub(crate) voices: Arc<Voices>,
    local: Local,
    elevenlabs: Vendor,
    openai: Vendor,
    last_failure: LastFailure,
}

/// Why the latest passage was not recognized, and by whom. A listener may have nobody to tell.
type LastFailure = Arc<Mutex<Option<(Provider, Fault)>>>;

impl Recognizers {
    pub(crate) fn new(context: &Context) -> Self {
        let store = Store::new(context.home().models().to_owned());
        let downloads = Arc::new(vox_models::Recognizers::new(context, store.clone()));
        Self {
            voices: Arc::new(Voices::new(context.home(), downloads.clone())),
            local: Local::new(context, store, downloads),
            elevenlabs: Vendor::new(MOST_AT_ONCE, ELEVENLABS_CODES),
            openai: Vendor::new(MOST_AT_ONCE, OPENAI_CODES),
            last_failure: LastFailure::default(),
        }
    }

    /// The one that the settings name. A local model begins to load.
    pub(crate) async fn choose(
        &self,
        settings: &Snapshot,
        options: &Options,
        input: Input,
    ) -> Result<Arc<dyn Recognizer>, Fault> {
        let chosen = settings.get(&keys::LISTEN_PROVIDER);
        let provider = if options.local_only { Provider::Local } else { chosen };
        let model = settings.get(&keys::LISTEN_MODEL).filter(|_| provider == chosen);
        // Parakeet makes little of a lone word, and takes no hints.
        let model = model.filter(|name| !(options.is_short && is_parakeet(name)));
        let mut parameters = Parameters::new(settings, options, model);
        parameters.add_terms(parameters::names_in(options.folder.clone()).await, settings);
        let inner: Box<dyn Recognizer> = match provider {
            Provider::Local => self.local.open(parameters).await?,
            Provider::OpenAi => {
                Box::new(Cloud::openai(&self.openai, Account::openai(settings)?, parameters))
            }
            Provider::ElevenLabsRealtime if input == Input::Live => {
                let account = Account::elevenlabs(settings)?;
                Box::new(ScribeLive::new(&self.elevenlabs, account, parameters))
            }
            Provider::ElevenLabs | Provider::ElevenLabsRealtime => {
                // A realtime model takes no files.
                parameters.model.take_if(|_| provider == Provider::ElevenLabsRealtime);
                let account = Account::elevenlabs(settings)?;
                Box::new(Cloud::scribe(&self.elevenlabs, account, parameters))
            }
        };
        let judge = || Arc::new(Judge::new(self.voices.clone(), settings.clone()));
        let judge = options.checks_speaker.then(judge);
        // This loads its model while the user has yet to speak.
        if let Some(judge) = judge.clone() {
            tokio::task::spawn_blocking(move || drop(judge.compare(&[])));
        }
        Ok(Arc::new(Assessed { inner, provider, judge, last_failure: self.last_failure.clone() }))
    }

    /// `None` until its model is here, which this begins to see to.
    pub(crate) async fn silero(&self) -> Option<vox_voices::Silero> {
        let voices = self.voices.clone();
        blocking(move || voices.silero())
            .await
            .inspect_err(|fault| tracing::info!("a simpler detector stands in: {fault}"))
            .ok()
    }

    /// The model, and why it cannot be used or last failed. It loads nothing, and calls no vendor.
    pub(crate) async fn readiness(&self, settings: &Snapshot) -> (String, Option<Fault>) {
        let provider = settings.get(&keys::LISTEN_PROVIDER);
        let model = settings.get(&keys::LISTEN_MODEL);
        let usual = match provider {
            Provider::Local => self.local.model(settings).await,
            Provider::OpenAi => Account::openai(settings).map(|it| cloud::openai_model(&it).into()),
            Provider::ElevenLabs => Account::elevenlabs(settings).map(|_| cloud::SCRIBE.into()),
            Provider::ElevenLabsRealtime => {
                Account::elevenlabs(settings).map(|_| scribe_live::MODEL.into())
            }
        };
        let last = self.last_failure.lock().clone();
        let last = last.filter(|(whose, _)| *whose == provider).map(|(_, fault)| fault);
        (model.or(usual.clone().ok()).unwrap_or_default(), usual.err().or(last))
    }
}

fn is_parakeet(model: &str) -> bool {
    model.trim().to_lowercase().starts_with("parakeet")
}

/// Adds to any recognizer's words how far they can be acted on, and keeps its last failure for `status`.
struct Assessed {
    judge: Option<Arc<Judge>>,
    inner: Box<dyn Recognizer>,
    provider: Provider,
    last_failure: LastFailure,
}

#[tonic::async_trait]
impl Recognizer for Assessed {
    fn lull(&self, pause: Duration) -> Duration {
        self.inner.lull(pause)
    }

    async fn recognize(&self, speech: Speech) -> Result<Utterance, Fault> {
        let mut own = speech.clone();
        let assessed = async {
            let passage = own.whole().await;
            let is_noisy = noise::is_noisy(&passage);
            let speaker = match self.judge.clone() {
                None => Speaker::Anyone,
                Some(judge) => judge.speaker_of(passage).await,
            };
            Ok((is_noisy, speaker))
        };
        let result = tokio::try_join!(self.inner.recognize(speech), assessed).map(
            |(mut utterance, assessed)| {
                (utterance.assurance.is_noisy, utterance.assurance.speaker) = assessed;
                utterance
            },
        );
        let failure = result.as_ref().err().map(|fault| (self.provider, fault.clone()));
        if let Some((_, fault)) = &failure {
            tracing::warn!(reason = fault.reason().name(), "speech was not recognized: {fault}");
        }
        *self.last_failure.lock() = failure;
        result
    }
}
