//! The one handle on hearing.

use std::sync::Arc;
use std::time::Duration;

use vox_runtime::{Context, Fault};
use vox_settings::keys;

use crate::recognizer::{Input, Recognizers};
use crate::waiters::Waiters;
use crate::{Claim, Ending, Listening, Microphone, Options, Shortcut, SpokenLog};

/// Copies share one loaded model and one queue of waiters.
#[derive(Clone)]
pub struct Listener {
    pub(crate) context: Context,
    pub(crate) recognizers: Arc<Recognizers>,
    pub(crate) waiters: Waiters,
    pub shortcut: Shortcut,
    pub spoken: SpokenLog,
}

impl Listener {
    pub fn new(context: Context) -> Self {
        let recognizers = Arc::new(Recognizers::new(&context));
        let (waiters, shortcut) = (Waiters::default(), Shortcut::default());
        Self { spoken: SpokenLog::new(&context), context, recognizers, waiters, shortcut }
    }

    /// Raw audio, with no detector. It returns once the opening tone is over.
    pub async fn microphone(&self, claim: Claim) -> Result<Microphone, Fault> {
        Microphone::open(&self.context, claim).await
    }

    /// It returns once the opening tone is over. With no model or key, the microphone stays shut.
    pub async fn listen(&self, claim: Claim, options: Options) -> Result<Listening, Fault> {
        let settings = self.context.settings().await;
        let recognizer = self.recognizers.choose(&settings, &options, Input::Live).await?;
        let pause = match options.ending {
            Ending::UsualPause => {
                Some(Duration::from_millis(settings.get(&keys::LISTEN_PAUSE_MS).into()))
            }
            Ending::Pause(pause) => Some(pause),
            Ending::PushToTalk => None,
        };
        let silero = (self.recognizers.silero().await, self.recognizers.clone());
        let microphone = self.microphone(claim).await?;
        let stopping = self.context.stopping().clone();
        Ok(Listening::start(microphone, recognizer, silero, pause, &options, stopping))
    }

    /// Whether the model or the key is there. A local model begins to load.
    pub async fn check(&self) -> Result<(), Fault> {
        let settings = self.context.settings().await;
        self.recognizers.choose(&settings, &Options::default(), Input::Live).await.map(drop)
    }

    /// Whether a `vox listen --wait` waits for this agent session's reply.
    pub fn has_waiter(&self, session: &str) -> bool {
        !session.is_empty() && self.waiters.list().iter().any(|it| it.session == session)
    }

    /// Ends that wait, with the reply or with why there is none. False if nobody waited.
    pub fn release(&self, session: &str, reply: Result<String, Fault>) -> bool {
        self.waiters.release_session(session, reply)
    }
}
