//! What a hook sends on to the context store.

mod count;
mod text;

use std::time::SystemTime;

use serde_json::Value;
use vox_hosts::hooks::{Meaning, Parsed};
use vox_proto::conversation::{
    ContextEntry, ContextKind, ContextReport, handle_event_request::Event,
};
use vox_redact::Redactor;
use vox_settings::keys;

use crate::clients::Clients;

const LONGEST_MESSAGE: usize = 8 * 1024;
const LONGEST_INPUT: usize = 1024;
const LONGEST_RESULT: usize = 2 * 1024;
const LONGEST_NAME: usize = 128;
const WITHHELD: &str = "[Not kept: the call names a file that holds secrets.]";
const NOT_SHOWN: &str = "[Not kept: the command prints a secret.]";

/// Where the session works and, if the event is one to keep, its numbered entry.
pub(super) fn report(clients: &Clients, payload: &Value, parsed: &Parsed) -> ContextReport {
    let folder = clients.root().to_string_lossy().into_owned();
    let mut report = ContextReport { folder, ..ContextReport::default() };
    let is_kept = clients.is_enabled() && clients.settings.get(&keys::CONTEXT_KEEP);
    let (Meaning::Event(event) | Meaning::OurTool { closed: event, .. }) = &parsed.meaning else {
        return report;
    };
    let Some(kind) = kind(event, payload).filter(|_| is_kept && !parsed.session.is_empty()) else {
        return report;
    };
    let mut entry = entry(kind, event, payload, &clients.settings.redactor);
    let days = clients.settings.get(&keys::CONTEXT_DAYS);
    match count::next(&clients.home, &parsed.session, kind == ContextKind::Ended, days) {
        Ok(mark) => (entry.series, entry.number) = mark,
        Err(error) => report.numbering_failure = error.to_string(),
    }
    ContextReport { entry: Some(entry), ..report }
}

pub(super) fn kind(event: &Event, payload: &Value) -> Option<ContextKind> {
    Some(match event {
        Event::Prompted(_) => ContextKind::Prompt,
        Event::DialogClosed(_) if payload["tool_name"].is_string() => ContextKind::Tool,
        Event::TurnEnded(_) => ContextKind::Reply,
        Event::Interrupted(_) => ContextKind::Interrupted,
        Event::TurnFailed(_) => ContextKind::Failed,
        Event::Ended(_) => ContextKind::Ended,
        _ => return None,
    })
}

/// Every host's prompt and tool call come in Claude Code's fields, as the shims copy those.
pub(super) fn entry(
    kind: ContextKind,
    event: &Event,
    payload: &Value,
    redactor: &Redactor,
) -> ContextEntry {
    let time = Some(SystemTime::now().into());
    let bare = ContextEntry { kind: kind.into(), time, ..ContextEntry::default() };
    let fitted = |text: Option<&str>, most| text::fitted(text.unwrap_or_default(), most, redactor);
    let message = |text| fitted(text, LONGEST_MESSAGE);
    let outline = |json, most| text::outline(json, most, redactor);
    match event {
        Event::Prompted(_) => ContextEntry { text: message(payload["prompt"].as_str()), ..bare },
        Event::TurnEnded(turn) => ContextEntry { text: message(turn.reply.as_deref()), ..bare },
        Event::DialogClosed(_) => {
            let failed = !payload["error"].is_null();
            let (input, result) =
                (&payload["tool_input"], &payload[if failed { "error" } else { "tool_response" }]);
            let (text, result) = match secret_file(input) {
                Some(name) => (text::fitted(name, LONGEST_INPUT, redactor), WITHHELD.into()),
                None if input["command"].as_str().is_some_and(prints_secret) => {
                    (outline(input, LONGEST_INPUT), NOT_SHOWN.into())
                }
                None => (outline(input, LONGEST_INPUT), outline(result, LONGEST_RESULT)),
            };
            let tool = fitted(payload["tool_name"].as_str(), LONGEST_NAME);
            ContextEntry { tool, text, result, failed, ..bare }
        }
        _ => bare,
    }
}

/// A value in such a file need not look like a secret, so redaction would not be enough.
fn secret_file(input: &Value) -> Option<&str> {
    let fields =
        ["file_path", "filePath", "path", "glob", "command"].map(|name| input[name].as_str());
    let words = fields.into_iter().flatten().flat_map(|text| {
        let head = &text[..text.floor_char_boundary(LONGEST_MESSAGE)];
        head.split(|c: char| c.is_whitespace() || "\"'`<>|;&()=*".contains(c))
    });
    words
        .filter(|word| word.contains(['.', '/', '_']))
        .find(|word| vox_redact::is_secret_file(word))
}

fn prints_secret(command: &str) -> bool {
    vox_redact::prints_secret(&command[..command.floor_char_boundary(LONGEST_MESSAGE)])
}
