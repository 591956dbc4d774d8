//! Music, shows and recordings. Every face gives the same answers, with punt-vox's JSON.

pub(crate) mod albums;
mod dj;
mod files;
pub(crate) mod player;
pub(crate) mod recordings;
pub(crate) mod shows;
pub(crate) mod status;

use std::path::PathBuf;

use serde_json::{Value, json};
use tonic::{Response, Streaming};
use vox_proto::programs::{Format, ProgramsServiceClient, Transport};
use vox_proto::runtime::Endpoint;
use vox_runtime::{Connection, Fault, Reason, Service};
use vox_settings::keys;

pub(crate) use self::albums::Label;
pub(crate) use self::player::{Pool, Position};
pub(crate) use self::recordings::Rec;
pub(crate) use self::shows::ShowScript;
pub(crate) use self::status::Player;
use crate::clients::Clients;
use crate::ops;

type Programs = ProgramsServiceClient<Connection>;

/// What music, podcasts and audiobooks have in common.
pub(crate) enum Verb {
    Play {
        album: String,
        style: String,
        vibe: String,
    },
    Transport(Transport),
    Seek(Position),
    /// With no level, it only reports.
    Volume(Option<u32>),
    Status,
    List,
    Get {
        album: String,
        dest: Option<PathBuf>,
    },
    Remove(String),
}

pub(crate) struct Answer {
    pub(crate) json: Value,
    /// For people.
    pub(crate) text: String,
    pub(crate) failed: bool,
}

impl Answer {
    /// The text is also the JSON's first field, `message`.
    fn saying(text: String, fields: Value) -> Self {
        let mut json = json!({ "message": text });
        for (name, value) in fields.as_object().into_iter().flatten() {
            json[name] = value.clone();
        }
        Self { json, text, failed: false }
    }

    fn bare(text: String, json: Value) -> Self {
        Self { json, text, failed: false }
    }
}

/// The command that deals in a format.
fn noun(format: Format) -> &'static str {
    match format {
        Format::Unspecified | Format::Music => "music",
        Format::Podcast => "podcast",
        Format::Audiobook => "audiobook",
    }
}

pub(crate) async fn program(
    clients: &Clients,
    format: Format,
    verb: Verb,
) -> Result<Answer, Fault> {
    match verb {
        Verb::Play { album, style, vibe } => {
            ops::programs::player::play(clients, format, album, style, vibe).await
        }
        Verb::Transport(transport) => {
            ops::programs::player::transport(clients, format, transport).await
        }
        Verb::Seek(position) => {
            ops::programs::player::control(clients, format, "seek", position.into(), None).await
        }
        Verb::Volume(level) => ops::programs::player::volume(clients, format, level).await,
        Verb::Status => ops::programs::status::player_report(clients).await,
        Verb::List => ops::programs::albums::list_albums(clients, format).await,
        Verb::Get { album, dest } => {
            ops::programs::albums::get_album(clients, format, album, dest).await
        }
        Verb::Remove(album) => ops::programs::albums::remove_album(clients, format, album).await,
    }
}

async fn programs(clients: &Clients) -> Result<Programs, Fault> {
    clients.reach(Service::Programs).await.map(Programs::new)
}

/// Gets the speakers ready for a request that will sound.
async fn speakers(clients: &Clients) -> Result<Option<Endpoint>, Fault> {
    if clients.settings.get(&keys::MUTE) {
        return Err(Reason::Muted.because("This shell is muted. Unset VOX_MUTE to play from it."));
    }
    clients.need(&[Service::Programs, Service::Playback]).await?;
    clients.playback_for(Service::Programs)
}

/// The one response of a call that can take minutes.
async fn outcome<T>(response: Response<Streaming<T>>) -> Result<T, Fault> {
    response.into_inner().message().await?.ok_or_else(broke_off)
}

fn broke_off() -> Fault {
    Reason::ServiceUnavailable.because("programs stopped before it had finished. Try again.")
}
