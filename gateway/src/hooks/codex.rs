//! Where Codex's hooks differ from Claude Code's.

use std::io::Read;
use std::path::Path;

use serde_json::{Value, json};

use super::{Answer, Meaning, Parsed, claude};

pub(super) fn parse(payload: &Value, named: Option<&str>) -> Option<Parsed> {
    match payload["hook_event_name"].as_str() {
        // A subagent's prompt was not typed by the user.
        Some("UserPromptSubmit") if payload["agent_id"].is_string() => None,
        // Its questions need no permission, so this is the only sign of them.
        Some("PreToolUse") if payload["tool_name"] == "request_user_input" => {
            Some(claude::about(payload, Meaning::Event(claude::tools::dialog(payload))))
        }
        _ => claude::parse(payload, named),
    }
}

/// No payload says so, but a transcript opens with the name of the program that began it.
pub(super) fn is_scripted(payload: &Value) -> bool {
    let transcript = payload["transcript_path"].as_str().map(Path::new).filter(|it| it.is_file());
    let mut opening = Vec::new();
    let read =
        transcript.map(|path| std::fs::File::open(path)?.take(4096).read_to_end(&mut opening));
    read.is_some() && String::from_utf8_lossy(&opening).contains(r#""originator":"codex_exec""#)
}

pub(super) fn render(answer: Answer) -> Option<Value> {
    match answer {
        // Its Stop takes no added context.
        Answer::Context { after_turn: true, text } => {
            Some(json!({ "decision": "block", "reason": text }))
        }
        other => claude::render(other),
    }
}
