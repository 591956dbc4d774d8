//! The end of Gemini CLI's transcript, which says what its payloads leave out.

use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use serde_json::Value;

const TAIL: u64 = 2 << 20;

/// The latest record that is a message or takes messages back. `None` if that cannot be read.
fn latest(payload: &Value) -> Option<Value> {
    let path = Some(Path::new(payload["transcript_path"].as_str()?)).filter(|it| it.is_file())?;
    let (mut file, mut tail) = (std::fs::File::open(path).ok()?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(TAIL))).ok()?;
    file.take(TAIL).read_to_end(&mut tail).ok()?;
    let lines = tail.rsplit(|byte| *byte == b'\n');
    let mut records = lines.filter_map(|line| crate::read_json(line).ok());
    records.find(|it| it["type"] == "gemini" || it["type"] == "user" || it["$rewindTo"].is_string())
}

/// The reply that the turn has ended on, which is `Some(None)` if it has broken off without one.
pub(super) fn last_reply(payload: &Value) -> Option<Option<String>> {
    let record = latest(payload)?;
    let is_reply = record["type"] == "gemini" && record["toolCalls"][0].is_null();
    Some(record["content"].as_str().filter(|_| is_reply).map(Into::into))
}

/// What the tool that waits was given, if only one call of it waits.
pub(super) fn waiting_input(payload: &Value, tool: &str) -> Option<Value> {
    let record = latest(payload)?;
    let calls = record["toolCalls"].as_array()?.iter();
    let mut waiting = calls.filter(|it| it["name"] == tool && it["status"] == "scheduled");
    waiting.next().filter(|_| waiting.next().is_none()).map(|call| call["args"].clone())
}
