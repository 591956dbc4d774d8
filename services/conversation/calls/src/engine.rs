//! Who listens, speaks and takes the turns in a call, and what each is given.

mod cloud;
mod elevenlabs;
mod local;
mod openai_live;

use self::elevenlabs::ElevenLabs;
use self::openai_live::OpenAiLive;
use crate::agent::{Agent, Briefing, Tools};
use tokio::sync::{OnceCell, watch};
use tokio_util::sync::CancellationToken;
use vox_listening::{Claim, Hold, Listener};
use vox_runtime::{Context, Fault};
use vox_settings::Snapshot;
use vox_settings::keys::{self, CallEngine};

pub(crate) use self::elevenlabs::tear_down;
use crate::journal::Journal;
use crate::voice::Voice;

/// What is said first, so that the user knows when to begin.
const GREETING: &str = "I'm listening.";

pub(crate) enum Engine {
    Local,
    ElevenLabs(ElevenLabs),
    OpenAiLive(OpenAiLive),
}

impl Engine {
    /// The engine of `call.engine`. A fault refuses the call before the microphone opens.
    pub(crate) fn chosen(settings: &Snapshot) -> Result<Self, Fault> {
        match settings.get(&keys::CALL_ENGINE) {
            CallEngine::Local => Ok(Self::Local),
            CallEngine::ElevenLabs => ElevenLabs::new(settings).map(Self::ElevenLabs),
            CallEngine::OpenAiLive => OpenAiLive::new(settings).map(Self::OpenAiLive),
        }
    }

    /// Holds the call until it is hung up, from either end, or breaks.
    ///
    /// Turn-taking is the engine's alone. It reports turns and its phase to the journal, from which
    /// the call finds idleness and goodbyes. A fault that it returns is spoken to the user.
    pub(crate) async fn run(&self, inputs: &EngineInputs) -> Result<(), Fault> {
        match self {
            Self::Local => local::run(inputs).await,
            Self::ElevenLabs(vendor) => cloud::converse(inputs, vendor.connect(inputs)).await,
            Self::OpenAiLive(vendor) => cloud::converse(inputs, vendor.connect(inputs)).await,
        }
    }
}

/// All that an engine is given.
pub(crate) struct EngineInputs {
    pub(crate) context: Context,
    /// The user's, with their keys.
    pub(crate) settings: Snapshot,
    pub(crate) briefing: Briefing,
    pub(crate) tools: Tools,
    pub(crate) journal: Journal,
    pub(crate) voice: Voice,
    /// Close the microphone first. After a few seconds to settle, `run` is dropped.
    pub(crate) hanging_up: CancellationToken,
    /// The name of the project, which changes once the tools have been pointed at another session.
    pub(crate) project: watch::Receiver<String>,
    pub(crate) listener: Listener,
    pub(crate) agent: OnceCell<Option<Agent>>,
}

impl EngineInputs {
    /// The call's one agent, started on first use. `None` if the user has chosen to have none.
    pub(crate) async fn agent(&self) -> Result<Option<&Agent>, Fault> {
        let agent =
            self.agent.get_or_try_init(|| Agent::start(&self.tools, &self.briefing)).await?;
        Ok(agent.as_ref())
    }

    fn claim(&self) -> Claim {
        Claim {
            hold: Hold::Exclusive,
            purpose: "a call".into(),
            source: self.voice.source.clone(),
            playback: self.voice.playback.clone(),
            party: self.voice.party.clone(),
        }
    }
}
