//! `vox music`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, BufReader};
use vox_proto::programs::Format;
use vox_runtime::{Fault, Reason};

use super::Common;
use crate::cli::reading::read_text;
use crate::clients::Clients;
use crate::ops::programs::Answer;
use crate::ops::programs::albums::{self, Label};
use crate::ops::programs::player::{self, Pool};

/// Agent hosts give their shells a socket that they may never write to or close.
const SOCKET_TIMEOUT: Duration = Duration::from_secs(1);

#[derive(clap::Subcommand)]
pub(in crate::cli) enum Music {
    /// Play a pool of 12 generated tracks, and make those that it lacks (ElevenLabs credits)
    ///
    /// stdin may hold {"title", "base_prompt", "variations": [12 texts]}.
    On {
        /// A genre, such as techno [default: the last one, or ambient]
        #[arg(long)]
        style: Option<String>,
        /// A mood [default: the present vibe]
        #[arg(long)]
        vibe: Option<String>,
        /// The album to make or reuse
        #[arg(long, alias = "name")]
        title: Option<String>,
    },
    /// Make an album of one generated track, without playing it (ElevenLabs credits)
    New {
        #[arg(required = true)]
        prompt: Vec<String>,
        /// [default: the prompt's first words]
        #[arg(long, alias = "name")]
        title: Option<String>,
    },
    /// Make an album of your own MP3, FLAC, Ogg, Opus, M4A, WebM, AIFF or WAV files
    Add {
        /// Files, or folders of them
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
        #[command(flatten)]
        label: Label,
    },
    #[command(flatten)]
    Common(Common),
}

impl Music {
    pub(super) async fn run(self, clients: &Clients) -> Result<Answer, Fault> {
        match self {
            Self::On { style, vibe, title } => {
                let piped = piped_pool().await?;
                let (style, vibe) = (style.or(piped.style), vibe.or(piped.vibe));
                let title = title.or(piped.title);
                player::music_on(clients, Pool { style, vibe, title, ..piped }).await
            }
            Self::New { prompt, title } => albums::generate(clients, prompt.join(" "), title).await,
            Self::Add { paths, label } => albums::add(clients, &paths, label).await,
            Self::Common(common) => common.run(clients, Format::Music).await,
        }
    }
}

async fn piped_pool() -> Result<Pool, Fault> {
    let mut input = BufReader::new(tokio::io::stdin());
    let is_idle_socket = vox_platform::stdin::is_socket()
        && tokio::time::timeout(SOCKET_TIMEOUT, input.fill_buf()).await.is_err();
    if is_idle_socket || io::stdin().is_terminal() {
        return Ok(Pool::default());
    }
    let text = read_text(input, "stdin").await?;
    if text.trim().is_empty() {
        return Ok(Pool::default());
    }
    let refuse = |why: &str| {
        Reason::BadRequest.because(format!(
            r#"stdin {why}. It takes {{"base_prompt": "…", "variations": [12 texts]}}."#
        ))
    };
    let pool: Pool =
        serde_json::from_str(&text).map_err(|it| refuse(&vox_hosts::json_problem(&it)))?;
    // Plain prompts must not be paid for in place of ones under a misspelt key.
    if pool.base_prompt.is_none() && pool.variations.is_none() {
        return Err(refuse("holds no prompts"));
    }
    Ok(pool)
}
