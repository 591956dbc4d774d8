//! Hook payloads as Claude Code sent them.

use std::path::Path;

use serde_json::Value;

/// The payload in `tests/fixtures/claude/NAME.json`, as if it came from `repo`.
pub fn payload(name: &str, repo: &Path) -> Value {
    let path = format!("{}/../fixtures/claude/{name}.json", env!("CARGO_MANIFEST_DIR"));
    let text = fs_err::read_to_string(path).expect("a fixture");
    let mut payload: Value = serde_json::from_str(&text).expect("JSON");
    payload["cwd"] = repo.to_str().into();
    payload
}

/// The same, from `session` and with the fields of `changes` in place of its own.
pub fn event(name: &str, repo: &Path, session: &str, changes: Value) -> Value {
    let mut payload = payload(name, repo);
    payload["session_id"] = session.into();
    let Value::Object(changes) = changes else { panic!("{changes} is not an object") };
    payload.as_object_mut().expect("an object").extend(changes);
    payload
}

/// A Stop payload for a turn that ended with `reply`.
pub fn stop(repo: &Path, reply: &str) -> Value {
    let mut payload = payload("Stop", repo);
    payload["last_assistant_message"] = reply.into();
    payload
}
