//! Each host's real payloads, spoiled.

use std::path::Path;

use prost::Message;
use serde_json::{Value, json};
use vox_proto::conversation::{Choice, Chosen, await_answer_response::Answer as Spoken};
use vox_runtime::limits::MESSAGE_BYTES;

use super::{Meaning, context, headline, input};

fn captured(host: &str) -> Vec<Value> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures").join(host);
    let mut files: Vec<_> = folder.read_dir().unwrap().map(|file| file.unwrap().path()).collect();
    files.sort();
    files.iter().map(|file| serde_json::from_slice(&fs_err::read(file).unwrap()).unwrap()).collect()
}

/// With what every shim adds.
fn shimmed(events: Value) -> Vec<Value> {
    let mut events: Vec<Value> = serde_json::from_value(events).unwrap();
    events.iter_mut().for_each(|it| (it["session"], it["cwd"]) = ("s".into(), "/shop".into()));
    events
}

/// Does with a payload all that a hook does before it calls the daemon.
fn read_as(host: &str, payload: &Value) {
    let host = vox_hosts::agent(host).unwrap();
    let event = match host.parse(payload, None).map(|parsed| parsed.meaning) {
        Some(Meaning::Event(event)) => event,
        Some(Meaning::OurTool { tool, result, closed }) => {
            assert!(headline::of(&tool, &result).is_none_or(|line| !line.contains('\n')));
            closed
        }
        Some(Meaning::Command(_) | Meaning::Reply(_)) | None => return,
    };
    assert!(event.encoded_len() < MESSAGE_BYTES / 2);
    if let Some(kind) = context::kind(&event, payload) {
        assert!(
            context::entry(kind, &event, payload, &vox_redact::Redactor::new([])).encoded_len()
                < 16 * 1024
        );
    }
    if let Some(answering) = host.answers() {
        let choices = vec![Choice { options: vec![1], words: String::new() }];
        answering.printed(payload, Spoken::Chosen(Chosen { choices }));
        answering.call(payload).and_then(|call| call.effect("/shop".as_ref()));
    }
}

#[test]
fn claude() {
    vox_fuzz::check(vox_fuzz::json(captured("claude")), |payload| read_as("claude", &payload));
}

#[test]
fn codex() {
    vox_fuzz::check(vox_fuzz::json(captured("codex")), |payload| read_as("codex", &payload));
}

#[test]
fn opencode() {
    let questions =
        json!([{ "question": "Which?", "options": [{ "label": "A" }, { "label": "B" }] }]);
    let error = json!({ "name": "APIError", "data": { "statusCode": 429, "responseBody": "{}" } });
    let samples = shimmed(json!([
        { "type": "permission.asked", "call": { "tool": "bash", "args": { "command": "git push" } },
          "properties": { "id": "p", "permission": "bash", "patterns": ["git *"], "metadata": { "command": "git push" } } },
        { "type": "question.asked", "properties": { "id": "q", "questions": questions } },
        { "type": "question.replied", "properties": { "requestID": "q" } },
        { "type": "tool.execute.after", "tool_name": "read", "tool_input": { "filePath": "a.rs" }, "tool_response": "fn a()" },
        { "type": "chat.message", "prompt": "Fix it.", "synthetic": false, "child": false },
        { "type": "session.idle", "reply": "Done.", "subagents": 0 },
        { "type": "session.idle", "cause": { "type": "session.error", "properties": { "error": error } } },
    ]));
    vox_fuzz::check(vox_fuzz::json(samples), |payload| read_as("opencode", &payload));
}

#[test]
fn pi() {
    let content = json!([{ "type": "text", "text": r#"{"rows":[{"id":1,"token":"abc"}]}"# }]);
    let samples = shimmed(json!([
        { "type": "session_start", "reason": "startup" },
        { "type": "input", "source": "interactive", "prompt": "Fix it." },
        { "type": "ui_prompt_start", "idle": false, "title": "Run it?" },
        { "type": "tool_result", "tool_name": "bash", "tool_input": { "command": "ls" }, "tool_response": content },
        { "type": "agent_settled", "reply": { "stopReason": "stop", "content": content } },
        { "type": "agent_before_settle", "reply": { "stopReason": "error", "errorMessage": "429: slow down" } },
    ]));
    vox_fuzz::check(vox_fuzz::json(samples), |payload| read_as("pi", &payload));
}

#[test]
fn the_bytes_read_as_a_plain_parser_reads_them_however_they_are_split() {
    let samples = captured("claude").into_iter().map(|payload| payload.to_string());
    vox_fuzz::check((vox_fuzz::text(samples), 1..300usize), |(text, split)| {
        let (first, rest) = text.as_bytes().split_at(split.min(text.len()));
        let ours = input::parse(std::io::Read::chain(first, rest));
        if let Ok(object @ Value::Object(_)) = serde_json::from_str(&text) {
            assert_eq!(ours, Ok(object));
        }
    });
}
