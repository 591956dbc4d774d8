//! Codex takes hooks in `hooks.json` and the server in `config.toml`.

use serde_json::{Value, json};

use super::config;
use crate::install::json::{Entry, Slot};
use crate::install::{HostFile, Part, Target};

const ARGUMENTS: &str = " hook --host codex";

/// Each event, the tools that it is wanted for, and whether Codex goes on without waiting.
/// It shows no dialog while a hook runs, and takes no reply from one that it did not wait for.
const EVENTS: [(&str, Option<&str>, bool); 11] = [
    ("SessionStart", None, false),
    ("UserPromptSubmit", None, false),
    ("PreToolUse", Some("request_user_input"), true),
    ("PermissionRequest", None, true),
    ("PostToolUse", None, false),
    ("PreCompact", None, true),
    ("SubagentStart", None, true),
    ("SubagentStop", None, true),
    ("Interrupt", None, false),
    ("Stop", None, false),
    ("SessionEnd", None, false),
];

pub(crate) fn files(target: &Target) -> Vec<HostFile> {
    // Codex runs hooks in a shell. `exec` leaves Codex as the parent, by which its session is known.
    let command =
        format!("exec {}{ARGUMENTS}", shlex::try_quote(&target.program).unwrap_or_default());
    let hooks = EVENTS.map(|(event, tools, is_async)| {
        let mut value =
            json!({ "hooks": [{ "type": "command", "command": command, "async": is_async }] });
        // These two get one second otherwise, which a hook may spend on a daemon that is stuck.
        if ["Interrupt", "SessionEnd"].contains(&event) {
            value["hooks"][0]["timeout"] = 3.into();
        }
        if let Some(tools) = tools {
            value["matcher"] = tools.into();
        }
        Entry { within: vec!["hooks", event], slot: Slot::Hook(is_our_hook), value }
    });
    vec![
        HostFile { path: target.folder.join("hooks.json"), part: Part::Json(hooks.into()) },
        HostFile {
            path: target.folder.join("config.toml"),
            part: Part::Edited(target.program.clone(), config::EDITS),
        },
    ]
}

fn is_our_hook(hook: &Value) -> bool {
    let command = hook["command"].as_str().unwrap_or_default();
    command.starts_with("exec ") && command.ends_with(ARGUMENTS)
}
