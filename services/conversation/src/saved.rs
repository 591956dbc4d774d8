//! Keeps the list of sessions in `run/sessions.json`, so that a restart forgets no question, mute or snooze.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use vox_platform::Replacement;
use vox_runtime::Context;

use crate::sessions::Sessions;

const VERSION: u32 = 1;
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
    let (boards, latest) = watch::channel(sessions.clone());
    context.spawn(save_each(context.clone(), path, latest));
    (sessions, boards)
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
    let saved =
        std::fs::read(path).ok().and_then(|bytes| serde_json::from_slice::<Saved>(&bytes).ok());
    saved.filter(|saved| saved.version == VERSION).map(|saved| saved.sessions).unwrap_or_default()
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
            "choices":{"speak":"n"},"phase":{"asking":"shop asks: Go?"},"held":{"topic":"need","words":null}}]}"#;
        std::fs::write(&path, first).unwrap();
        let sessions = load(&path);
        assert_eq!(sessions.all[0].waiting_for(), Some("shop asks: Go?"));
        assert_eq!(sessions.all[0].choices["speak"], "n");
        save(&path, sessions.clone()).unwrap();
        assert_eq!(load(&path), sessions);
    }
}
