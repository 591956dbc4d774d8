//! Cursor's hook payloads, and the one reply that Vox gives.

use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use vox_platform::process;
use vox_proto::conversation::{
    Activity, Ended, Interrupted, Prompted, Started, TurnEnded, handle_event_request::Event,
};

use super::{Cursor, install};
use crate::hooks::{Hooks, Meaning, Output, Parsed, ShellSession, Stray, clipped, shim};

const TRANSCRIPT_TAIL: u64 = 1 << 20;
/// The editor's processes and the command line's, in lower case and without `.exe`.
const PROGRAMS: [&str; 4] = ["cursor", "cursor-agent", "node", "mainthread"];

impl Hooks for Cursor {
    fn parse(&self, payload: &Value, named: Option<&str>) -> Option<Parsed> {
        let event = match payload["hook_event_name"].as_str().or(named)? {
            "sessionStart" => Event::Started(Started::default()),
            "sessionEnd" => Event::Ended(Ended::default()),
            "beforeSubmitPrompt" => Event::Prompted(Prompted::default()),
            "postToolUse" | "postToolUseFailure" => shim::tool_finished(),
            "preCompact" => Event::Activity(Activity::Compacting.into()),
            "afterAgentResponse" => {
                return about(payload, Meaning::Reply(clipped(payload["text"].as_str()?)));
            }
            "stop" if payload["status"] == "aborted" => Event::Interrupted(Interrupted {}),
            "stop" if payload["status"] == "error" => shim::failed(None, ""),
            "stop" => Event::TurnEnded(TurnEnded {
                reply: payload["transcript_path"].as_str().and_then(|it| last_reply(it.as_ref())),
                takes_context: true,
                ..TurnEnded::default()
            }),
            _ => return None,
        };
        about(payload, Meaning::Event(event))
    }

    fn in_common_fields(&self, payload: &mut Value) {
        for (own, common) in [("tool_output", "tool_response"), ("error_message", "error")] {
            if let Some(value) = payload.get_mut(own).map(Value::take) {
                payload[common] = value;
            }
        }
    }

    /// It also runs Claude Code's hooks, with payloads of its own.
    fn stray(&self, payload: &Value) -> Option<Stray> {
        let is_ours =
            payload["conversation_id"].is_string() && payload["workspace_roots"].is_array();
        is_ours.then(|| if install::is_installed() { Stray::Duplicate } else { Stray::Only })
    }

    fn tells_reply_apart(&self) -> bool {
        true
    }

    fn render(&self, output: Output) -> Option<Value> {
        match output {
            Output::Context { after_turn: true, text } => Some(json!({ "followup_message": text })),
            _ => None,
        }
    }

    fn session_of_shell(&self) -> Option<ShellSession> {
        ShellSession::named_by("CURSOR_CONVERSATION_ID")
    }

    fn has_shim(&self) -> bool {
        false
    }

    fn takes_replies(&self) -> bool {
        false
    }

    /// A hook's parent is a shell that ends with it.
    fn pid(&self) -> Option<u32> {
        let all = process::running();
        let is_cursor = |id: &u32| {
            let name = all.iter().find(|it| it.id == *id).map(|it| it.name.to_lowercase());
            name.is_some_and(|it| {
                PROGRAMS.contains(&it.trim_end_matches(".exe")) || it.starts_with("cursor helper")
            })
        };
        process::ancestors_of(std::process::id()).into_iter().find(is_cursor)
    }
}

/// A user's own hooks run in `~/.cursor`, so only the payload says where the agent works.
fn about(payload: &Value, meaning: Meaning) -> Option<Parsed> {
    let session = payload["conversation_id"].as_str().or(payload["session_id"].as_str())?;
    let folder = payload["workspace_roots"][0].as_str().map(folder);
    Some(Parsed { session: session.into(), folder, meaning })
}

/// On Windows it is written as in a URL: `/c:/shop`.
fn folder(root: &str) -> PathBuf {
    let has_drive = cfg!(windows) && matches!(root.as_bytes(), [b'/', _, b':', ..]);
    root.strip_prefix('/').filter(|_| has_drive).unwrap_or(root).into()
}

/// For the command line, which may send no `afterAgentResponse`.
fn last_reply(transcript: &Path) -> Option<String> {
    let mut file = std::fs::File::open(Some(transcript).filter(|it| it.is_file())?).ok()?;
    file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(TRANSCRIPT_TAIL))).ok()?;
    let mut tail = Vec::new();
    file.take(TRANSCRIPT_TAIL).read_to_end(&mut tail).ok()?;
    reply_in(&String::from_utf8_lossy(&tail))
}

/// Only if it is the last message and calls no tool, as the file may lag behind.
fn reply_in(lines: &str) -> Option<String> {
    let mut entries = lines.lines().rev().map_while(|it| serde_json::from_str::<Value>(it).ok());
    let last = entries.find(|it| it["role"].is_string()).filter(|it| it["role"] == "assistant")?;
    let texts: Option<Vec<&str>> =
        last["message"]["content"].as_array()?.iter().map(|block| block["text"].as_str()).collect();
    // That stands for its thinking.
    Some(clipped(texts?.join("\n\n").trim_end().trim_end_matches("[REDACTED]").trim_end()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_transcript_gives_only_a_last_reply() {
        let line = |role, content| json!({ "role": role, "message": { "content": content } });
        let text = json!({ "type": "text", "text": "Go on?\n\n[REDACTED]" });
        let reply = line("assistant", json!([text]));
        let call = line("assistant", json!([text, { "type": "tool_use" }]));
        for (lines, wanted) in [
            (format!("{call}\n{reply}\n{{\"type\":\"turn_ended\"}}\n"), Some("Go on?")),
            (format!("{reply}\n{call}"), None),
            (format!("{reply}\n{}", line("user", json!([text]))), None),
            (format!("{reply}\n{{\"role\":\"assis"), None),
        ] {
            assert_eq!(reply_in(&lines).as_deref(), wanted, "{lines}");
        }
    }
}
