//! The plugin's commands that need no thought, run through the tools with no model turn.

use serde_json::{Value, json};

use super::{failure, headline, tools};
use crate::agent_session::AgentSession;
use crate::clients::Clients;

/// Room for a list of voices, or a whole error.
const LONGEST_REPLY: usize = 600;

/// Runs a line such as `voice john` and returns what to show. `None` if it is for the model.
pub(crate) async fn run(clients: &Clients, session: AgentSession, line: &str) -> Option<String> {
    let (tool, arguments) = as_call(line)?;
    let own = Clients::new(clients.workspace.clone().for_session(&session.id));
    let result =
        tools::call(own, session, tool, arguments).await.unwrap_or_else(|fault| failure(&fault));
    let words = headline::words(tool, &result)?;
    let more = if words.chars().count() > LONGEST_REPLY { "…" } else { "" };
    let shown: String = words.chars().take(LONGEST_REPLY).collect();
    Some(format!("♪ {}{more}", shown.replace(vox_redact::is_control, " ")))
}

fn as_call(line: &str) -> Option<(&'static str, Value)> {
    let (command, rest) = line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), ""));
    let rest = rest.trim();
    Some(match (command, rest.to_lowercase().as_str()) {
        ("vox", "" | "status") => ("status", json!({})),
        ("vox", action) => ("enablement", json!({ "action": action })),
        ("mute", _) => ("speak", json!({ "mode": "n" })),
        ("unmute", _) => ("speak", json!({ "mode": "y" })),
        ("vibe", "") => ("vibe", json!({})),
        // For a mood, the model picks the tags.
        ("vibe", mode @ ("auto" | "manual" | "off")) => ("vibe", json!({ "mode": mode })),
        ("voice", _) => ("voice", json!({ "name": rest })),
        ("model", _) => ("model", json!({ "name": rest })),
        ("provider", _) => ("provider", json!({ "name": rest })),
        ("music", _) => ("music", super::programs::slash(rest)?),
        // With no words, the model picks a topic.
        ("podcast" | "audiobook", "") => return None,
        ("podcast", _) => ("podcast", super::programs::slash(rest)?),
        ("audiobook", _) => ("audiobook", super::programs::slash(rest)?),
        _ => return None,
    })
}
