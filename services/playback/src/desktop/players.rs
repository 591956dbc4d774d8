//! Pauses the user's own players while Vox needs quiet, and resumes only those.

use std::path::PathBuf;
use std::time::Duration;

use futures::future::join_all;
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::task::spawn_blocking;
use tokio::time::timeout;
use vox_desktop::players;
use vox_platform::Replacement;
use vox_runtime::Context;
use vox_settings::keys::{self, PausePlayers};

use super::sensor::Sensor;
use crate::engine::Doing;

const VERSION: u32 = 1;
/// Longer than the gap between two notices, or between a question and the listening.
const GAP: Duration = Duration::from_millis(1200);

pub(super) async fn mind(context: Context, mut doing: watch::Receiver<Doing>, sensor: Sensor) {
    let paused = Paused(context.home().run_file("paused-players.json"));
    // An earlier daemon may have crashed.
    paused.resume().await;
    let minding = async {
        loop {
            let when = loop {
                let now = *doing.borrow_and_update();
                if now.is_listening || now.is_speaking {
                    let when = context.settings().await.get(&keys::PAUSE_PLAYERS);
                    if needs_quiet(when, &now) {
                        break when;
                    }
                }
                doing.changed().await.ok()?;
            };
            if !paused.pause().await {
                doing.wait_for(|it| !needs_quiet(when, it)).await.ok()?;
                continue;
            }
            let before = sensor.watch().next().await?.recorders;
            loop {
                doing.wait_for(|it| !needs_quiet(when, it)).await.ok()?;
                if timeout(GAP, doing.wait_for(|it| needs_quiet(when, it))).await.is_err() {
                    break;
                }
            }
            // It may be a meeting that has ended the listening.
            let mut readings = sensor.watch();
            while readings.next().await?.recorders.iter().any(|it| !before.contains(it)) {}
            paused.resume().await;
        }
    };
    let _: Option<Option<()>> = context.stopping().run_until_cancelled(minding).await;
    paused.resume().await;
}

fn needs_quiet(when: PausePlayers, doing: &Doing) -> bool {
    match when {
        PausePlayers::Never => false,
        PausePlayers::Listening => doing.is_listening,
        PausePlayers::Speaking => doing.is_listening || doing.is_speaking,
    }
}

/// The file that lists them. It is written before any is paused.
struct Paused(PathBuf);

impl Paused {
    /// Returns whether any was playing.
    async fn pause(&self) -> bool {
        let playing = players::playing().await;
        if playing.is_empty() {
            return false;
        }
        let (path, list) = (self.0.clone(), json!({ "version": VERSION, "players": playing }));
        let save = move || {
            Replacement::default()
                .by_sole_writer("players")
                .write(&path, list.to_string().as_bytes())
        };
        // Unless it is written down, a player might never be resumed.
        let is_saved = matches!(spawn_blocking(save).await, Ok(Ok(())));
        join_all(playing.iter().filter(|_| is_saved).map(|id| players::pause(id))).await;
        is_saved
    }

    async fn resume(&self) {
        let Ok(saved) = tokio::fs::read(&self.0).await else { return };
        let saved: Value = serde_json::from_slice(&saved).unwrap_or_default();
        let ids = saved["players"].as_array().filter(|_| saved["version"] == VERSION);
        join_all(Vec::from_iter(
            ids.into_iter().flatten().filter_map(Value::as_str).map(players::resume),
        ))
        .await;
        drop(tokio::fs::remove_file(&self.0).await);
    }
}
