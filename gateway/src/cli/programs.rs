//! `vox music`, `vox podcast`, `vox audiobook` and `vox rec`.

mod music;
mod rec;
mod show;

use std::path::PathBuf;

use clap::Subcommand;
use vox_proto::programs::{Format, Play, Transport};
use vox_runtime::Fault;

use super::output::{Output, Reply};
use crate::clients::Clients;
use crate::ops::programs::player::{self, Position};
use crate::ops::programs::{Answer, albums};

#[derive(Subcommand)]
pub(super) enum Programs {
    /// Play, make and keep music
    #[command(subcommand)]
    Music(music::Music),
    /// Voice and play a conversation
    #[command(subcommand)]
    Podcast(show::Show),
    /// Voice and play chapters
    #[command(subcommand)]
    Audiobook(show::Show),
    /// Keep speech as MP3 files
    #[command(subcommand)]
    Rec(rec::Recordings),
}

impl Programs {
    pub(super) async fn run(self, clients: &Clients, output: Output) -> Result<Reply, Fault> {
        let Answer { json, text, failed } = match self {
            Self::Music(music) => music.run(clients).await,
            Self::Podcast(show) => show.run(clients, Format::Podcast, output).await,
            Self::Audiobook(show) => show.run(clients, Format::Audiobook, output).await,
            Self::Rec(rec) => rec.run(clients).await,
        }?;
        Ok(Reply::new(&json, text).failed_if(failed))
    }
}

/// The verbs of the one player, and of its albums.
#[derive(Subcommand)]
pub(super) enum Common {
    /// Play a saved album; with no name, the last one
    Play {
        /// An id or a name, or NAME:N for one part
        album: Option<String>,
        /// The same as ALBUM
        #[arg(long, visible_alias = "title", conflicts_with = "album")]
        name: Option<String>,
        /// Shuffle every album of this style
        #[arg(long)]
        style: Option<String>,
        /// Shuffle every album of this vibe
        #[arg(long)]
        vibe: Option<String>,
    },
    /// Stop playing, and making what is playing
    #[command(alias = "off")]
    Stop,
    /// Hold the place
    Pause,
    /// Go on from the place
    Resume,
    /// Go to the next part
    Next,
    /// Go to the part before
    Prev,
    /// Move within the part
    Seek {
        /// Such as 90, 1:30, +30 or -10
        #[arg(allow_hyphen_values = true)]
        position: Position,
    },
    /// Show or set the loudness of music and shows
    Volume {
        #[arg(value_parser = clap::value_parser!(u32).range(..=100))]
        percent: Option<u32>,
    },
    /// Show what is playing, and any trouble
    Status,
    /// List the saved albums
    List,
    /// Copy an album here
    Get {
        album: String,
        /// The folder to put it in
        #[arg(long)]
        dest: Option<PathBuf>,
    },
    /// Delete an album
    Remove { album: String },
}

impl Common {
    async fn run(self, clients: &Clients, format: Format) -> Result<Answer, Fault> {
        match self {
            Self::Play { album, name, style, vibe } => {
                let [album, style, vibe] =
                    [album.or(name), style, vibe].map(Option::unwrap_or_default);
                player::play(clients, Play { format: format.into(), album, style, vibe }).await
            }
            Self::Stop => player::transport(clients, format, Transport::Stop).await,
            Self::Pause => player::transport(clients, format, Transport::Pause).await,
            Self::Resume => player::transport(clients, format, Transport::Resume).await,
            Self::Next => player::transport(clients, format, Transport::Next).await,
            Self::Prev => player::transport(clients, format, Transport::Prev).await,
            Self::Seek { position } => player::seek(clients, format, position).await,
            Self::Volume { percent } => player::volume(clients, format, percent).await,
            Self::Status => player::status(clients).await,
            Self::List => albums::list(clients, format).await,
            Self::Get { album, dest } => albums::get(clients, format, album, dest).await,
            Self::Remove { album } => albums::remove(clients, format, album).await,
        }
    }
}
