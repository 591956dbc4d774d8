//! The user's own music players, through the controls that the media keys use.

use tokio::task::spawn_blocking;
use windows::Media::Control::{
    GlobalSystemMediaTransportControlsSession as Player,
    GlobalSystemMediaTransportControlsSessionManager as Players,
    GlobalSystemMediaTransportControlsSessionPlaybackStatus as Status,
};

/// With their programs' ids. It blocks.
fn those_that_are(status: Status) -> Vec<(String, Player)> {
    let all = Players::RequestAsync().and_then(|asked| asked.join()?.GetSessions());
    let described = |player: Player| {
        (player.GetPlaybackInfo().ok()?.PlaybackStatus().ok()? == status).then_some(())?;
        Some((player.SourceAppUserModelId().ok()?.to_string(), player))
    };
    all.into_iter().flatten().filter_map(described).collect()
}

pub async fn playing() -> Vec<String> {
    let ids = || those_that_are(Status::Playing).into_iter().map(|(id, _)| id).collect();
    spawn_blocking(ids).await.unwrap_or_default()
}

pub async fn pause(id: &str) {
    tell(id.into(), Status::Playing, |player| drop(player.TryPauseAsync().map(|it| it.join())))
        .await;
}

pub async fn resume(id: &str) {
    tell(id.into(), Status::Paused, |player| drop(player.TryPlayAsync().map(|it| it.join()))).await;
}

async fn tell(id: String, status: Status, order: fn(&Player)) {
    let work =
        move || those_that_are(status).iter().filter(|it| it.0 == id).for_each(|it| order(&it.1));
    drop(spawn_blocking(work).await);
}
