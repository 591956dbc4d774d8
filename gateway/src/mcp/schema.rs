//! The tools as a model sees them. Every byte is in each of its requests, so they are terse.

use std::sync::Arc;

use rmcp::model::{JsonObject, Tool};
use serde_json::{Value, json};
use vox_settings::{Kind, Setting, keys};

use super::launcher;

pub(super) fn tools() -> Vec<Tool> {
    let (text, fraction) = (json!({ "type": "string" }), json!({ "type": "number" }));
    let segment = json!({
        "type": "object",
        "properties": { "text": text, "voice": text, "language": text, "vibe_tags": text },
        "required": ["text"],
    });
    let unmute = json!({
        "text": text,
        "segments": { "type": "array", "items": segment },
        "pause_ms": { "type": "integer", "default": 500 },
        "voice": text,
        "language": text,
        "rate": { "type": "integer", "description": "percent" },
        "vibe_tags": text,
        "stability": fraction,
        "similarity": fraction,
        "style": fraction,
        "speaker_boost": { "type": "boolean" },
        "ephemeral": { "type": "boolean", "description": "ignored" },
    });
    let name = json!({ "name": text });
    let vibe = json!({ "mood": text, "tags": text, "mode": choice(&keys::VIBE_MODE.setting) });
    let action = json!({ "action": { "type": "string", "enum": ["enable", "disable"] } });
    let mut tools = vec![
        tool(
            "unmute",
            "Speak aloud: text, or segments in several voices. Returns once queued.",
            unmute,
            None,
        ),
        tool(
            "vibe",
            "Set this session's mood (a word or two) and tags (\"[warm] [sighs]\"), which colour the voice.",
            vibe,
            None,
        ),
        tool("enablement", "Turn Vox on or off in this repo.", action, Some("action")),
        tool(
            "notify",
            keys::NOTIFY.setting.help,
            json!({ "mode": choice(&keys::NOTIFY.setting) }),
            Some("mode"),
        ),
        tool(
            "speak",
            keys::SPEAK.setting.help,
            json!({ "mode": choice(&keys::SPEAK.setting) }),
            Some("mode"),
        ),
        tool("model", "List speech models, or choose one for this session.", name.clone(), None),
        tool(
            "provider",
            "List speech providers, or choose one for this session.",
            name.clone(),
            None,
        ),
        tool("voice", "List voices, or choose one for this session.", name, None),
        tool("sessions", launcher::DESCRIPTION, launcher::properties(), Some("subcommand")),
        super::talk::tool(),
        tool("status", "Settings, sessions and any problems.", json!({}), None),
    ];
    tools.extend(super::programs::tools());
    tools
}

fn choice(setting: &Setting) -> Value {
    let words = match setting.kind {
        Kind::Choice(words) => words,
        _ => &["y", "n"],
    };
    json!({ "type": "string", "enum": words })
}

pub(super) fn tool(
    name: &'static str,
    description: &'static str,
    properties: Value,
    required: Option<&str>,
) -> Tool {
    let mut schema = JsonObject::from_iter([
        ("type".into(), "object".into()),
        ("properties".into(), properties),
    ]);
    schema.extend(required.map(|field| ("required".into(), json!([field]))));
    Tool::new(name, description, Arc::new(schema))
}

#[cfg(test)]
mod tests {
    #[test]
    fn what_a_tool_requires_is_among_its_arguments() {
        for tool in super::tools() {
            let schema = serde_json::json!(tool.input_schema);
            for name in schema["required"].as_array().into_iter().flatten() {
                assert!(schema["properties"][name.as_str().unwrap()].is_object(), "{}", tool.name);
            }
        }
    }

    #[test]
    fn the_tool_list_stays_under_nine_kilobytes() {
        assert!(serde_json::to_vec(&super::tools()).unwrap().len() < 9000);
    }
}
