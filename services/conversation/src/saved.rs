//! Keeps the list of sessions in `run/sessions.json`, so that a restart forgets no question, mute or snooze.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::watch;
use vox_platform::Replacement;
use vox_runtime::Context;

use crate::sessions::Sessions;

const VERSION: u32 = 2;
/// A burst of events is saved as one.
const BETWEEN_SAVES: Duration = Duration::from_millis(250);

#[derive(Serialize, Deserialize)]
struct Saved {
    version: u32,
    #[serde(flatten)]
    sessions: Sessions,
}

/// Returns the saved list of sessions, and saves each one that is sent until the sender is dropped.
pub(crate) fn keep(context: &Context) -> (Sessions, watch::Sender<Sessions>) {
    let path = context.home().run_file("sessions.json");
    let sessions = load(&path);
    let (saver, latest) = watch::channel(sessions.clone());
    context.spawn(save_each(context.clone(), path, latest));
    (sessions, saver)
}

async fn save_each(context: Context, path: PathBuf, mut latest: watch::Receiver<Sessions>) {
    while latest.changed().await.is_ok() {
        let (path, sessions) = (path.clone(), latest.borrow_and_update().clone());
        if let Ok(Err(error)) = tokio::task::spawn_blocking(move || save(&path, sessions)).await {
            tracing::warn!("the sessions could not be saved: {error}");
        }
        context.stopping().run_until_cancelled(tokio::time::sleep(BETWEEN_SAVES)).await;
    }
}

/// Sessions make themselves known again with their next event, so a damaged file is no disaster.
fn load(path: &Path) -> Sessions {
    let read = || {
        let mut saved: Value = serde_json::from_slice(&std::fs::read(path).ok()?).ok()?;
        if saved["version"] == 1 {
            from_version_1(&mut saved)?;
        }
        Saved::deserialize(saved).ok().filter(|saved| saved.version == VERSION)
    };
    read().map(|saved| saved.sessions).unwrap_or_default()
}

/// Version 1 had a list of dialogs, and kept a question or a failure in the phase.
fn from_version_1(saved: &mut Value) -> Option<()> {
    let mut id = 0;
    for session in saved["sessions"].as_array_mut()?.iter_mut().filter(|it| it.is_object()) {
        let since = session.get("since").cloned().unwrap_or(json!(jiff::Timestamp::UNIX_EPOCH));
        let ending = [("asking", "question"), ("failed", "failure")].into_iter().find_map(|(phase, kind)| {
            let words = session["phase"].get(phase)?;
            Some(json!({ "kind": kind, "key": "", "words": words, "opened": since, "notified": false }))
        });
        if ending.is_some() {
            session["phase"] = json!("idle");
        }
        let dialogs = session["dialogs"].as_array().into_iter().flatten().cloned();
        let mut requests: Vec<Value> = ending.into_iter().chain(dialogs).collect();
        for request in requests.iter_mut().filter_map(Value::as_object_mut) {
            id += 1;
            let summary = request.remove("words")?;
            request.extend([("id".into(), json!(id)), ("summary".into(), summary)]);
            request.entry("kind").or_insert(json!("permission"));
        }
        session["requests"] = json!(requests);
    }
    saved["version"] = json!(VERSION);
    Some(())
}

fn save(path: &Path, sessions: Sessions) -> io::Result<()> {
    let saved = serde_json::to_vec(&Saved { version: VERSION, sessions })?;
    Replacement::default().by_sole_writer("sessions").write(path, &saved)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_format_opens_whole() {
        let scratch = tempfile::tempdir().unwrap();
        let path = scratch.path().join("sessions.json");
        let first = r#"{"version":1,"snoozed_until":"2026-01-01T00:00:00Z","sessions":[{"id":"a","project":"shop",
            "choices":{"speak":"n"},"phase":{"asking":"shop asks: Go?"},"held":{"topic":"need","words":null}},
            {"id":"b","phase":{"failed":"It failed."},"since":"2026-01-01T00:00:00Z","dialogs":
            [{"key":"k","words":"It wants to push.","opened":"2026-01-01T00:00:01Z","notified":true}]}]}"#;
        std::fs::write(&path, first).unwrap();
        let sessions = load(&path);
        assert_eq!(sessions.all[0].waiting_for(), Some("shop asks: Go?"));
        let both: Vec<_> = sessions.all[1]
            .requests
            .iter()
            .map(|it| (it.is_dialog(), &*it.key, &*it.summary))
            .collect();
        assert_eq!(both, [(false, "", "It failed."), (true, "k", "It wants to push.")]);
        assert_eq!(sessions.all[0].choices["speak"], "n");
        save(&path, sessions.clone()).unwrap();
        assert_eq!(load(&path), sessions);
    }
}
