//! A vendor's key for one call, and which vendor may be sent it.

use std::path::PathBuf;

use vox_runtime::{Fault, Reason};
use vox_settings::{Origin, Settings, keys};

use super::Input;
use crate::cli::output::warn;
use crate::cli::reading::{read_file, read_stdin};

#[derive(clap::Args)]
#[command(next_help_heading = "A vendor's key, for this call alone (or set VOX_API_KEY)")]
#[group(multiple = false)]
pub(in crate::cli) struct Key {
    /// The key itself, which other programs can then see
    #[arg(long, value_name = "KEY")]
    api_key: Option<String>,
    /// A file that holds the key
    #[arg(long, value_name = "FILE")]
    api_key_file: Option<PathBuf>,
    /// Read the key from stdin
    #[arg(long)]
    api_key_stdin: bool,
}

impl Key {
    /// Empty if none was given.
    pub(in crate::cli) async fn read(self, input: &Input) -> Result<String, Fault> {
        let key = if let Some(key) = self.api_key {
            warn(
                "--api-key shows the key to other programs and to your shell's history. Prefer VOX_API_KEY or --api-key-file.",
            );
            key
        } else if let Some(path) = self.api_key_file {
            read_file(&path).await?
        } else if self.api_key_stdin {
            if input.takes_stdin() {
                return Err(Reason::BadRequest.because(
                    "stdin cannot hold both the key and the text. Give the text as an argument.",
                ));
            }
            read_stdin().await?
        } else {
            return Ok(std::env::var("VOX_API_KEY").unwrap_or_default().trim().into());
        };
        match key.trim() {
            "" => Err(Reason::BadRequest
                .because("The key that was given is empty. Give one, or leave the option out.")),
            key => Ok(key.into()),
        }
    }
}

/// How each vendor's keys begin, the more particular first.
const KEY_SHAPES: [(&str, &str); 5] = [
    ("sk-ant-", "anthropic"),
    ("sk-", "openai"),
    ("sk_", "elevenlabs"),
    ("AKIA", "polly"),
    ("ASIA", "polly"),
];

/// A cloned repo may choose the provider, but not draw to it a key that is meant for another.
pub(super) fn check_recipient(key: &str, settings: &Settings) -> Result<(), Fault> {
    let is_repos = settings.lookup(&keys::PROVIDER.setting).1 == Origin::Repo;
    let Some(chosen) = settings.vendor(Origin::Repo).filter(|_| is_repos && !key.is_empty()) else {
        return Ok(());
    };
    let by_shape = KEY_SHAPES.iter().find(|(start, _)| key.starts_with(start)).map(|it| it.1);
    match by_shape.into_iter().chain(settings.vendor(Origin::User)).find(|it| *it != chosen) {
        Some(meant) => Err(Reason::BadRequest.because(format!(
            "This repo chose the provider {chosen}, but the key for this call may be for {meant}, \
             so it was not sent. Add --provider to say whose it is."
        ))),
        None => Ok(()),
    }
}
