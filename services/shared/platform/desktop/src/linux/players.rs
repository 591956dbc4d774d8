//! The user's own music players, through MPRIS.

use futures::future::join_all;

use super::bus::{Bus, Object};

const PREFIX: &str = "org.mpris.MediaPlayer2.";
/// It stands for whichever player was used last.
const PROXY: &str = "org.mpris.MediaPlayer2.playerctld";

fn player(name: &str) -> Object<'_> {
    Object { name, path: "/org/mpris/MediaPlayer2", interface: "org.mpris.MediaPlayer2.Player" }
}

async fn is(bus: &Bus, name: &str, status: &str) -> bool {
    bus.get::<String>(player(name), "PlaybackStatus").await.is_some_and(|it| it == status)
}

/// Each by an id that no later run of the same program has.
pub async fn playing() -> Vec<String> {
    let Some(bus) = Bus::session().await else { return Vec::new() };
    let id_if_playing = async |name: &String| {
        is(&bus, name, "Playing").await.then_some(())?;
        Some(format!("{} {}", bus.id().await?, bus.owner_of(name).await?))
    };
    let names = bus.names().await;
    let players = names.iter().filter(|it| it.starts_with(PREFIX) && *it != PROXY);
    join_all(players.map(id_if_playing)).await.into_iter().flatten().collect()
}

pub async fn pause(id: &str) {
    tell(id, "Playing", "Pause").await;
}

/// One that its user has stopped meanwhile stays so.
pub async fn resume(id: &str) {
    tell(id, "Paused", "Play").await;
}

async fn tell(id: &str, status: &str, method: &str) -> Option<()> {
    let (bus, (bus_id, name)) = (Bus::session().await?, id.split_once(' ')?);
    (bus.id().await? == bus_id && is(&bus, name, status).await).then_some(())?;
    bus.call(player(name), method, &()).await.ok().map(drop)
}
