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
use vox_runtime::{Context, Fault};
use vox_settings::Snapshot;
use vox_settings::keys::{self, Recognizer as Provider};
use vox_vendor::{Account, ELEVENLABS_CODES, OPENAI_CODES, Vendor};

use self::cloud::Cloud;
use self::local::Local;
use self::parameters::Parameters;
use self::scribe_live::ScribeLive;
use crate::{Heard, Options};

const MOST_AT_ONCE: usize = 3;
/// The least quiet that a passage ends with, so that its last sound is whole.
const SHORTEST_LULL: Duration = Duration::from_millis(240);

#[tonic::async_trait]
pub(crate) trait Recognizer: Send + Sync {
    /// How far into a closing pause of this length it is worth starting, in case the speech is over.
    fn lull(&self, pause: Duration) -> Duration;

    /// Dropping the future stops the work.
    async fn recognize(&self, speech: Speech) -> Result<Heard, Fault>;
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
    local: Local,
    elevenlabs: Vendor,
    openai: Vendor,
    last_failure: LastFailure,
}

/// Why the latest passage was not recognized, and by whom. A listener may have nobody to tell.
type LastFailure = Arc<Mutex<Option<(Provider, Fault)>>>;

impl Recognizers {
    pub(crate) fn new(context: &Context) -> Self {
        Self {
            local: Local::new(context),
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
        Ok(Arc::new(FailureKeeping { inner, provider, last_failure: self.last_failure.clone() }))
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

/// Keeps a recognizer's last failure for `status`.
struct FailureKeeping {
    inner: Box<dyn Recognizer>,
    provider: Provider,
    last_failure: LastFailure,
}

#[tonic::async_trait]
impl Recognizer for FailureKeeping {
    fn lull(&self, pause: Duration) -> Duration {
        self.inner.lull(pause)
    }

    async fn recognize(&self, speech: Speech) -> Result<Heard, Fault> {
        let result = self.inner.recognize(speech).await;
        let failure = result.as_ref().err().map(|fault| (self.provider, fault.clone()));
        if let Some((_, fault)) = &failure {
            tracing::warn!(reason = fault.reason().name(), "speech was not recognized: {fault}");
        }
        *self.last_failure.lock() = failure;
        result
    }
}
