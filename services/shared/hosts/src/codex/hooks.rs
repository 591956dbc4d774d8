//! Where Codex's hooks differ from Claude Code's.

use std::io::Read;
use std::path::Path;

use serde_json::{Value, json};
use vox_proto::conversation::handle_event_request::Event;

use super::Codex;
use crate::claude::{self, Claude};
use crate::hooks::{Hooks, Meaning, Output, Parsed, ShellSession, tools};

/// It takes no answers, as it hides its dialog for as long as a hook runs.
impl Hooks for Codex {
    fn parse(&self, payload: &Value, named: Option<&str>) -> Option<Parsed> {
        match payload["hook_event_name"].as_str() {
            // A subagent's prompt was not typed by the user.
            Some("UserPromptSubmit") if payload["agent_id"].is_string() => None,
            // Its questions need no permission, so this is the only sign of them.
            Some("PreToolUse") if payload["tool_name"] == "request_user_input" => {
                Some(claude::hooks::about(
                    payload,
                    Meaning::Event(Event::DialogOpened(tools::dialog(payload))),
                ))
            }
            _ => Claude.parse(payload, named),
        }
    }

    /// No payload says so, but a transcript opens with the name of the program that began it.
    fn is_scripted(&self, payload: &Value) -> bool {
        let transcript =
            payload["transcript_path"].as_str().map(Path::new).filter(|it| it.is_file());
        let mut opening = Vec::new();
        let read =
            transcript.map(|path| std::fs::File::open(path)?.take(4096).read_to_end(&mut opening));
        read.is_some() && String::from_utf8_lossy(&opening).contains(r#""originator":"codex_exec""#)
    }

    fn render(&self, output: Output) -> Option<Value> {
        match output {
            // Its Stop takes no added context.
            Output::Context { after_turn: true, text } => {
                Some(json!({ "decision": "block", "reason": text }))
            }
            other => Claude.render(other),
        }
    }

    fn session_of_shell(&self) -> Option<ShellSession> {
        ShellSession::named_by("CODEX_THREAD_ID")
    }

    fn has_shim(&self) -> bool {
        false
    }

    /// Its shared daemon runs every session's hooks, with the variables of the first.
    fn hooks_know_their_terminal(&self) -> bool {
        false
    }

    fn takes_replies(&self) -> bool {
        false
    }
}
