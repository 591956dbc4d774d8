//! `vox voiceprint`.

use std::path::PathBuf;

use serde_json::json;
use vox_runtime::Fault;

use super::output::{Output, Reply};
use crate::clients::Clients;
use crate::ops::listen::voiceprint;

#[derive(clap::Subcommand)]
pub(super) enum Voiceprint {
    /// Learn your voice, from 15 s at the microphone or from recordings
    Add {
        #[arg(value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// Tell whether a recording, or what you say now, is your voice
    Check { file: Option<PathBuf> },
    /// Forget your voice, so that anyone's counts again
    Remove,
}

impl Voiceprint {
    pub(super) async fn run(self, clients: &Clients, output: Output) -> Result<Reply, Fault> {
        Ok(match self {
            Self::Add { files } => {
                if files.is_empty() {
                    output.note(&format!(
                        "After the tone, read this in your usual voice:\n\n{}\n",
                        voiceprint::text(clients).await?
                    ));
                }
                let seconds = voiceprint::add(clients, &files).await?;
                Reply::new(
                    &json!({ "seconds": seconds }),
                    "Vox knows your voice. From now on no other can approve, send a prompt or launch.",
                )
            }
            Self::Check { file } => {
                if file.is_none() {
                    output.note("After the tone, say a sentence.");
                }
                let checked = voiceprint::check(clients, file.as_slice()).await?;
                Reply::new(&checked, checked.sentence())
            }
            Self::Remove => {
                let removed = voiceprint::remove(clients).await?;
                Reply::new(
                    &json!({ "removed": removed }),
                    if removed {
                        "It is gone. Anyone's voice counts again."
                    } else {
                        "There was no voiceprint."
                    },
                )
            }
        })
    }
}
