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
use self::wire::Event;
use super::EngineInputs;
use super::cloud::{CallState, Connected, Link, Received};

pub(crate) struct ElevenLabs {
    rest: Rest,
    definition: Definition,
}

impl ElevenLabs {
    pub(super) fn new(settings: &Snapshot) -> Result<Self, Fault> {
        Ok(Self { rest: Rest::new(settings)?, definition: Definition::new(settings) })
    }

    pub(super) async fn connect(&self, inputs: &EngineInputs) -> Connected<Conversation> {
        let agent = setup::agent(&inputs.context, &self.rest, &self.definition).await?;
        let socket =
            signed::connect(&self.rest, &agent).await.map_err(|it| self.rest.explain(it))?;
        let mut link = Link::new(socket, self.rest.account.clone());
        let prompt = literally(&inputs.briefing.for_vendor());
        let first = json!({
            "type": "conversation_initiation_client_data",
            "conversation_config_override": { "agent": { "prompt": { "prompt": prompt } } },
        });
        let formats = link.greet(&first, |received| match received {
            Received::Message(message) => match Event::read(message)? {
                Event::Metadata(formats) => Ok(Some(formats)),
                Event::Error(trouble) => Err(trouble),
                _ => Ok(None),
            },
            Received::Closed { reason, .. } => Err(wire::trouble(&reason)),
        });
        let conversation = Conversation::new(inputs.tools.clone(), &formats.await?);
        let conversation = conversation.map_err(|trouble| link.explain(trouble))?;
        let voice = self.definition.voice.as_deref().unwrap_or_default();
        let state = CallState::new::<Conversation>(inputs, voice, conversation.output.rate());
        Ok((link, state, conversation))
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
