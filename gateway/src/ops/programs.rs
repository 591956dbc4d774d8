//! Music, shows and recordings. Every face gives the same answers, with punt-vox's JSON.

pub(crate) mod albums;
mod dj;
mod files;
pub(crate) mod player;
pub(crate) mod recordings;
pub(crate) mod shows;
mod status;

use serde_json::{Value, json};
use tonic::{Response, Streaming};
use vox_proto::programs::Format;
use vox_proto::runtime::Endpoint;
use vox_runtime::{Fault, Reason, Service};

pub(crate) use self::status::{Player, check_albums, music_hint};
use crate::clients::Clients;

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

    fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.json[name] = value.into();
        self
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

/// Gets the speakers ready for a request that will sound.
async fn speakers(clients: &Clients) -> Result<Option<Endpoint>, Fault> {
    if clients.is_muted() {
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
