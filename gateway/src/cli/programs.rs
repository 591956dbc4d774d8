//! `vox music`, `vox podcast`, `vox audiobook` and `vox rec`.

mod music;
mod rec;
mod show;

use std::path::PathBuf;

use clap::Subcommand;
use vox_proto::programs::{Format, Transport};
use vox_runtime::Fault;

use super::output::{Output, Reply};
use crate::clients::Clients;
use crate::ops::programs::{Answer, Position, Verb};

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

impl From<Common> for Verb {
    fn from(common: Common) -> Self {
        match common {
            Common::Play { album, name, style, vibe } => Self::Play {
                album: album.or(name).unwrap_or_default(),
                style: style.unwrap_or_default(),
                vibe: vibe.unwrap_or_default(),
            },
            Common::Stop => Self::Transport(Transport::Stop),
            Common::Pause => Self::Transport(Transport::Pause),
            Common::Resume => Self::Transport(Transport::Resume),
            Common::Next => Self::Transport(Transport::Next),
            Common::Prev => Self::Transport(Transport::Prev),
            Common::Seek { position } => Self::Seek(position),
            Common::Volume { percent } => Self::Volume(percent),
            Common::Status => Self::Status,
            Common::List => Self::List,
            Common::Get { album, dest } => Self::Get { album, dest },
            Common::Remove { album } => Self::Remove(album),
        }
    }
}
