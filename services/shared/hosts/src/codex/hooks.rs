//! Where Codex's hooks differ from Claude Code's.

use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};
use vox_proto::conversation::handle_event_request::Event;

use super::Codex;
use super::daemon::Daemon;
use crate::claude::{self, Claude};
use crate::hooks::server::Client;
use crate::hooks::{Hooks, Meaning, Output, Parsed, ShellSession, tools};
use crate::install::Host;

/// A turn's settings are near the end of its transcript, unless the turn has been very long.
const TRANSCRIPT_TAIL: u64 = 8 << 20;

/// No hook takes an answer, as it hides its dialog for as long as one runs. Its daemon does.
impl Hooks for Codex {
    fn parse(&self, payload: &Value, named: Option<&str>) -> Option<Parsed> {
        match payload["hook_event_name"].as_str() {
            // A subagent's prompt was not typed by the user.
            Some("UserPromptSubmit") if payload["agent_id"].is_string() => None,
            Some("PermissionRequest") if has_automatic_reviewer(payload) => None,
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

    fn server(&self, session: &str) -> Option<(PathBuf, Box<dyn Client>)> {
        let folder = self.folder(&std::env::home_dir()?);
        let socket = folder.join("app-server-control/app-server-control.sock");
        Some((socket, Box::new(Daemon::new(session))))
    }

    /// A subagent has a thread of its own, and its parent's session.
    fn session_of_call<'a>(&self, meta: &'a Map<String, Value>) -> Option<&'a str> {
        let thread = meta.get("threadId")?;
        meta.get("sessionId").unwrap_or(thread).as_str()
    }

    fn takes_replies(&self) -> bool {
        false
    }
}

/// With "Approve for me" the hook runs before a model decides, and the user is not asked.
fn has_automatic_reviewer(payload: &Value) -> bool {
    let reviewer = || {
        let path = Some(Path::new(payload["transcript_path"].as_str()?)).filter(|it| it.is_file());
        let mut file = std::fs::File::open(path?).ok()?;
        let start = file.metadata().ok()?.len().saturating_sub(TRANSCRIPT_TAIL);
        file.seek(SeekFrom::Start(start)).ok()?;
        let lines = BufReader::new(file).split(b'\n').map_while(Result::ok);
        let is_context = |line: &Vec<u8>| {
            String::from_utf8_lossy(&line[..line.len().min(200)])
                .contains(r#""type":"turn_context""#)
        };
        let context: Value = serde_json::from_slice(&lines.filter(is_context).last()?).ok()?;
        context["payload"]["approvals_reviewer"].as_str().map(String::from)
    };
    reviewer().is_some_and(|it| it == "auto_review" || it == "guardian_subagent")
}
