//! `vox rec`.

use std::path::PathBuf;
use std::time::Duration;

use vox_runtime::Fault;

use crate::cli::say::{Input, Key, Sound};
use crate::clients::Clients;
use crate::ops::programs::{Answer, recordings};
use crate::ops::speech::Script;

#[derive(clap::Subcommand)]
pub(in crate::cli) enum Recordings {
    /// Voice text and keep it, without playing it
    New(Box<New>),
    /// List the recordings
    List,
    /// Play a recording, and return once it has been heard
    Play { id: String },
    /// Copy a recording here
    Get {
        id: String,
        /// The folder to put it in
        #[arg(long)]
        dest: Option<PathBuf>,
    },
    /// Delete a recording
    Remove { id: String },
}

#[derive(clap::Args)]
pub(in crate::cli) struct New {
    #[command(flatten)]
    input: Input,
    /// A bare name, whose recording is replaced [default: an id made from the content]
    #[arg(long)]
    name: Option<String>,
    #[command(flatten)]
    sound: Sound,
    #[command(flatten)]
    key: Key,
}

impl Recordings {
    pub(super) async fn run(self, clients: &Clients) -> Result<Answer, Fault> {
        match self {
            Self::New(new) => {
                let New { input, name, sound, key } = *new;
                let voicing = sound.voicing(clients, key.read(&input).await?).await?;
                let script =
                    Script { segments: input.read().await?, voicing, pause: Duration::ZERO };
                recordings::create(clients, &script, name).await
            }
            Self::List => recordings::list(clients).await,
            Self::Play { id } => recordings::play(clients, id).await,
            Self::Get { id, dest } => recordings::get(clients, id, dest).await,
            Self::Remove { id } => recordings::remove(clients, id).await,
        }
    }
}
