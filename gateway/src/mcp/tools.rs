//! Each tool's arguments and result. The names and shapes are punt-vox's.

use rmcp::model::Tool;
use serde::Deserialize;
use serde_json::{Value, json};
use vox_runtime::{Fault, Reason};
use vox_settings::{Kind, Setting, keys};

use super::arguments::{Unmute, read, tool, tool_taking};
use super::{launcher, programs, talk};
use crate::agent_session::AgentSession;
use crate::clients::Clients;
use crate::ops::programs::music_hint;
use crate::ops::speech::{self, Until};
use crate::ops::{choices, enable, status};

/// The arguments of all the small tools.
#[derive(Deserialize)]
struct Choice {
    name: Option<String>,
    mode: Option<String>,
    mood: Option<String>,
    tags: Option<String>,
    action: Option<String>,
}

pub(super) async fn call(
    mut clients: Clients,
    mut session: AgentSession,
    tool: &str,
    arguments: Value,
) -> Result<Value, Fault> {
    match tool {
        "unmute" => return unmute(clients, session, read(arguments)?).await,
        "sessions" => return launcher::call(&clients, read(arguments)?).await,
        _ if programs::NAMES.contains(&tool) => {
            return programs::call(clients, session, tool, arguments).await;
        }
        _ => {}
    }
    let Choice { name, mode, mood, tags, action } = read(arguments)?;
    let name = name.filter(|name| !name.trim().is_empty());
    let mode = mode.filter(|mode| !mode.trim().is_empty());
    let needed_mode =
        || mode.as_deref().ok_or_else(|| Reason::BadRequest.because("Give a `mode`."));
    let clients = &mut clients;
    if ["provider", "model", "voice"].contains(&tool) {
        session.join(clients).await?;
    }
    let own = Some(&mut session);
    let notes = match (tool, name) {
        ("enablement", _) => {
            return enablement(clients, action.as_deref().unwrap_or_default()).await;
        }
        ("status", _) => {
            // It has to work when the daemon does not, as that is when it is asked for.
            let _ = session.join(clients).await;
            return Ok(json!(status::gather(clients).await));
        }
        ("vibe", _) => {
            choices::set_vibe(clients, own, mood.as_deref(), tags.as_deref(), mode.as_deref())
                .await?;
            let mut result = json!({ "vibe": choices::vibe(clients) });
            if (mood.is_some() || tags.is_some())
                && let Some(hint) = music_hint(clients).await
            {
                result["music_hint"] = hint.into();
            }
            return Ok(result);
        }
        ("provider", None) => return Ok(json!(choices::provider_menu(clients).await?)),
        ("model", None) => return Ok(json!(choices::model_menu(clients).await?)),
        ("voice", None) => return Ok(json!(choices::voice_menu(clients).await?)),
        ("notify", _) => choices::set_notify(clients, own, needed_mode()?).await?,
        ("speak", _) => {
            choices::set(clients, own, &[(&keys::SPEAK.setting, needed_mode()?)]).await?
        }
        ("provider", Some(name)) => choices::set_provider(clients, own, &name).await?,
        ("model" | "voice", Some(name)) => {
            choices::set(clients, own, &[(keys::find(tool)?, &name)]).await?
        }
        _ => {
            let tools = all();
            let hint = vox_settings::did_you_mean(tool, tools.iter().map(|known| &*known.name));
            return Err(Reason::UnknownMethod.because(format!("There is no tool {tool:?}. {hint}")));
        }
    };
    let mut result = json!({ tool: clients.value(keys::find(tool)?) });
    if !notes.is_empty() {
        result["note"] = notes.join(" ").into();
    }
    Ok(if tool == "notify" { json!({ "notify": result }) } else { result })
}

async fn unmute(
    mut clients: Clients,
    mut session: AgentSession,
    asked: Unmute,
) -> Result<Value, Fault> {
    if !clients.is_muted() {
        session.join(&mut clients).await?;
    }
    let script = asked.script(session.voicing(&clients));
    let said =
        speech::say(&clients, Some(&session), &script, None, Until::Underway, &|_| {}).await?;
    said.iter().try_for_each(|utterance| utterance.failure().map_or(Ok(()), Err))?;
    Ok(json!(said))
}

async fn enablement(clients: &Clients, action: &str) -> Result<Value, Fault> {
    let mut result = match action {
        "enable" => json!(enable::enable(clients).await?),
        "disable" => json!(enable::disable(clients, false).await?),
        _ => return Err(Reason::BadRequest.because("Give an `action`, enable or disable.")),
    };
    result["action"] = action.into();
    Ok(result)
}

/// The tools as a model sees them. Every byte is in each of its requests, so they are terse.
pub(super) fn all() -> Vec<Tool> {
    let text = json!({ "type": "string" });
    let by_name = |name, description| tool(name, description, json!({ "name": text }), None);
    let by_mode =
        |it: &Setting| tool(it.name, it.help, json!({ "mode": choice(it) }), Some("mode"));
    let vibe = json!({ "mood": text, "tags": text, "mode": choice(&keys::VIBE_MODE.setting) });
    let action = json!({ "action": { "type": "string", "enum": ["enable", "disable"] } });
    let mut tools = vec![
        tool_taking::<Unmute>(
            "unmute",
            "Speak aloud: text, or segments in several voices. Returns once queued.",
        ),
        tool(
            "vibe",
            "Set this session's mood (a word or two) and tags (\"[warm] [sighs]\"), which colour the voice.",
            vibe,
            None,
        ),
        tool("enablement", "Turn Vox on or off in this repo.", action, Some("action")),
        by_mode(&keys::NOTIFY.setting),
        by_mode(&keys::SPEAK.setting),
        by_name("model", "List speech models, or choose one for this session."),
        by_name("provider", "List speech providers, or choose one for this session."),
        by_name("voice", "List voices, or choose one for this session."),
        tool_taking::<launcher::Arguments>("sessions", launcher::DESCRIPTION),
        talk::tool(),
        tool("status", "Settings, sessions and any problems.", json!({}), None),
    ];
    tools.extend(programs::tools());
    tools
}

fn choice(setting: &Setting) -> Value {
    let words = match setting.kind {
        Kind::Choice(words) => words,
        _ => &["y", "n"],
    };
    json!({ "type": "string", "enum": words })
}

#[cfg(test)]
mod tests {
    #[test]
    fn what_a_tool_requires_is_among_its_arguments() {
        for tool in super::all() {
            let schema = serde_json::json!(tool.input_schema);
            for name in schema["required"].as_array().into_iter().flatten() {
                assert!(schema["properties"][name.as_str().unwrap()].is_object(), "{}", tool.name);
            }
        }
    }

    #[test]
    fn the_tool_list_stays_under_nine_kilobytes() {
        assert!(serde_json::to_vec(&super::all()).unwrap().len() < 9000);
    }
}
