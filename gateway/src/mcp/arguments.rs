//! The arguments of tools: their schemas, and reading them.

use std::sync::Arc;
use std::time::Duration;

use rmcp::model::{Tool, object};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use vox_proto::synth::Voicing;
use vox_runtime::{Fault, Reason};

use crate::ops::speech::{Script, Segment};

const DEFAULT_PAUSE_MS: u64 = 500;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Unmute {
    text: Option<String>,
    segments: Option<Vec<Segment>>,
    #[schemars(extend("default" = DEFAULT_PAUSE_MS))]
    pause_ms: Option<u64>,
    voice: Option<String>,
    language: Option<String>,
    /// percent
    rate: Option<u32>,
    vibe_tags: Option<String>,
    stability: Option<f64>,
    similarity: Option<f64>,
    style: Option<f64>,
    speaker_boost: Option<bool>,
    /// ignored
    #[serde(rename = "ephemeral")]
    _ephemeral: Option<bool>,
}

impl Unmute {
    pub(super) fn script(self, stored: Voicing) -> Script {
        let lone = self.text.map(|text| Segment { text, ..Segment::default() });
        let listed = self.segments.filter(|list| !list.is_empty());
        let mut segments = listed.unwrap_or_else(|| Vec::from_iter(lone));
        segments.retain(|segment| !segment.text.trim().is_empty());

        // A language asks for a voice that speaks it, whatever voice is stored.
        let voice = self.voice.or(self.language.as_ref().map(|_| String::new()));
        let voicing = Voicing {
            voice: voice.unwrap_or_else(|| stored.voice.clone()),
            language: self.language.unwrap_or_default(),
            rate: self.rate.unwrap_or(stored.rate),
            vibe_tags: self.vibe_tags.unwrap_or_else(|| stored.vibe_tags.clone()),
            stability: self.stability,
            similarity: self.similarity,
            style: self.style,
            speaker_boost: self.speaker_boost,
            ..stored
        };
        let pause = Duration::from_millis(self.pause_ms.unwrap_or(DEFAULT_PAUSE_MS));
        Script { segments, voicing, pause }
    }
}

pub(super) fn read<T: DeserializeOwned>(arguments: Value) -> Result<T, Fault> {
    serde_json::from_value(arguments)
        .map_err(|error| Reason::BadRequest.because(format!("An argument is wrong: {error}.")))
}

pub(super) fn tool(
    name: &'static str,
    description: &'static str,
    properties: Value,
    required: Option<&str>,
) -> Tool {
    let mut schema = object(json!({ "type": "object", "properties": properties }));
    schema.extend(required.map(|field| ("required".into(), json!([field]))));
    Tool::new(name, description, Arc::new(schema))
}

pub(super) fn tool_taking<T: JsonSchema>(name: &'static str, description: &'static str) -> Tool {
    Tool::new(name, description, Arc::new(object(vox_hosts::schema_of::<T>())))
}
