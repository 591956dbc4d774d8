//! A call with OpenAI's Live model, which delegates to the call agent.

mod budget;
mod delegations;
mod session;
mod turns;
mod wire;

use serde_json::{Value, json};
use vox_runtime::{Fault, Reason};
use vox_settings::Snapshot;
use vox_settings::keys::{self, CallAgent};
use vox_vendor::{Account, OPENAI_CODES, Socket, Vendor, retrying};

use self::session::Session;
use self::wire::{Append, Event, RATE};
use super::cloud::{self, CallState, Connected, Link, Received, VENDOR_TIMEOUT};
use super::{EngineInputs, GREETING};
use crate::agent::Agent;

const USUAL_MODEL: &str = "gpt-live-1.2";
const USUAL_VOICE: &str = "marin";

const WITH_AN_AGENT: &str = "You are the voice of an agent that can read the code and the user's \
    conversations with coding agents, take notes, and launch and steer coding agents. Delegate to it \
    whatever needs any of that, or is not plain from what follows. Never guess at the code, and \
    claim nothing until its result has come. Vox itself asks the user to confirm a launch.";
const WITH_NO_AGENT: &str = "In this call you have no tools and nobody to delegate to. You cannot \
    read the code, take notes or launch agents. If you are asked to, say so.";

pub(crate) struct OpenAiLive {
    account: Account,
    model: String,
    voice: String,
}

impl OpenAiLive {
    pub(super) fn new(settings: &Snapshot) -> Result<Self, Fault> {
        let named = |key, usual: &str| {
            let typed: Option<String> = settings.get(key);
            settings.redactor.redact(typed.as_deref().unwrap_or(usual)).to_lowercase()
        };
        Ok(Self {
            account: Account::openai(settings)?,
            model: named(&keys::CALL_MODEL, USUAL_MODEL),
            voice: named(&keys::CALL_VOICE, USUAL_VOICE),
        })
    }

    pub(super) async fn connect<'a>(&self, inputs: &'a EngineInputs) -> Connected<Session<'a>> {
        let agent = agent(inputs).await?;
        let role = if agent.is_some() { WITH_AN_AGENT } else { WITH_NO_AGENT };
        let briefing = format!("{role}\n\n{}", inputs.briefing.for_vendor());
        let (instructions, history, rest) = budget::opening(&briefing);

        let vendor = Vendor::new(1, OPENAI_CODES);
        let attempt = || async {
            Socket::open(&vendor, self.account.request(&["live", "sessions"], &[], None)?).await
        };
        let explain = |trouble| cloud::explain(&self.account, trouble);
        let socket = retrying(VENDOR_TIMEOUT, attempt).await.map_err(explain)?;
        let mut link = Link::new(socket, self.account.clone());
        let started = |received| match received {
            Received::Message(message) => match Event::read(message)? {
                Event::Started => Ok(Some(())),
                Event::Error(trouble) => Err(trouble),
                Event::Closed { reason } => Err(wire::closing(&reason)),
                _ => Ok(None),
            },
            Received::Closed { reason, .. } => Err(wire::closing(&reason)),
        };
        link.greet(&self.start(instructions, history), started).await?;

        let mut state = CallState::new::<Session>(inputs, &self.voice, RATE);
        // The agent has all of the snapshot, and can be asked about the rest.
        if agent.is_none() {
            state.tell(rest);
        }
        Append::Commentary.send(GREETING, None, &mut state);
        Ok((link, state, Session::new(agent).map_err(explain)?))
    }

    fn start(&self, instructions: &str, history: &str) -> Value {
        let content = json!([{ "type": "input_text", "text": history }]);
        let input =
            (!history.is_empty()).then(|| json!({ "role": "developer", "content": content }));
        json!({ "type": "session.start", "session": {
            "model": self.model,
            "instructions": instructions,
            "input": input.as_slice(),
            "delegation": { "type": "client" },
            "audio": {
                "format": { "type": "audio/pcm", "rate": RATE },
                "output": { "voice": self.voice },
            },
        }})
    }
}

/// Only one that the user has named must be there.
async fn agent(inputs: &EngineInputs) -> Result<Option<&Agent>, Fault> {
    let is_named = inputs.settings.get(&keys::CALL_AGENT) != CallAgent::Auto;
    match inputs.agent().await {
        Err(fault) if fault.reason() == Reason::NotInstalled && !is_named => Ok(None),
        agent => agent,
    }
}
