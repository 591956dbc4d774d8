//! A call with an ElevenLabs agent, whose client tools are ours.

mod conversation;
mod definition;
mod record;
mod rest;
mod setup;
mod signed;
mod turns;
mod wire;

use serde_json::json;
use vox_runtime::Fault;
use vox_settings::Snapshot;

use self::conversation::Conversation;
use self::definition::Definition;
use self::rest::Rest;
pub(crate) use self::setup::tear_down;
use self::wire::{Event, Formats};
use super::cloud::{self, CallState, Link, Received};
use super::{Engine, EngineInputs};

const NAME: &str = "elevenlabs";

pub(super) struct ElevenLabs {
    rest: Rest,
    definition: Definition,
}

impl ElevenLabs {
    pub(super) fn new(settings: &Snapshot) -> Result<Self, Fault> {
        Ok(Self { rest: Rest::new(settings)?, definition: Definition::new(settings) })
    }

    async fn connect(&self, inputs: &EngineInputs) -> Result<(Link, Formats), Fault> {
        let agent = setup::agent(&inputs.context, &self.rest, &self.definition).await?;
        let socket =
            signed::connect(&self.rest, &agent).await.map_err(|it| self.rest.explain(it))?;
        let mut link = Link::new(socket, self.rest.account.clone());
        let prompt = literally(&crate::agent::instructions(&inputs.briefing));
        let first = json!({
            "type": "conversation_initiation_client_data",
            "conversation_config_override": { "agent": { "prompt": { "prompt": prompt } } },
        });
        let formats = link.greet(&first, |received| match received {
            Received::Message(message) => match cloud::read(message)? {
                Event::Metadata { formats } => Ok(Some(formats)),
                Event::Error(error) => Err(error.trouble()),
                _ => Ok(None),
            },
            Received::Closed { reason, .. } => Err(wire::trouble(&reason)),
        });
        let formats = formats.await?;
        Ok((link, formats))
    }
}

#[tonic::async_trait]
impl Engine for ElevenLabs {
    async fn run(&self, inputs: &EngineInputs) -> Result<(), Fault> {
        let connecting = inputs.hanging_up.run_until_cancelled(self.connect(inputs));
        let Some((link, formats)) = connecting.await.transpose()? else { return Ok(()) };
        let conversation = Conversation::new(inputs.tools.clone(), &formats);
        let conversation = conversation.map_err(|trouble| link.explain(trouble))?;
        let voice = self.definition.voice.as_deref().unwrap_or_default();
        let state = CallState::new(inputs, NAME, voice, conversation.output.rate());
        cloud::converse(inputs, link, state, conversation).await
    }
}

/// A prompt is a template, where `{{` begins a variable. Code is full of them.
fn literally(text: &str) -> String {
    text.replace("{{", "{ {").replace("{{", "{ {")
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_run_of_braces_begins_a_variable() {
        assert_eq!(super::literally("${{ a }} {{{{{b {c}"), "${ { a }} { { { { {b {c}");
    }
}
