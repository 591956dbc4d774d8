//! `vox say`. Recordings and shows share its flags.

mod input;
mod key;
mod sound;

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::json;
use vox_runtime::Fault;

pub(super) use self::input::Input;
pub(super) use self::key::Key;
pub(super) use self::sound::Sound;
use super::output::{Output, Reply};
use super::speech::{spoken, until};
use crate::agent_session::AgentSession;
use crate::clients::Clients;
use crate::ops::speech::{self, Script};
use crate::ops::wav;

#[derive(clap::Args)]
pub(super) struct Say {
    #[command(flatten)]
    input: Input,
    /// Return once it is queued
    #[arg(long)]
    no_wait: bool,
    /// Print the words, a sentence a line, and make no sound
    #[arg(long, conflicts_with_all = ["out", "no_wait"])]
    dry_run: bool,
    /// Write a WAV file, and make no sound
    #[arg(short, long, value_name = "FILE", conflicts_with = "no_wait")]
    out: Option<PathBuf>,
    /// Skip it if the same was said within this many seconds [default: 5; 0 never skips]
    #[arg(long, value_name = "SECS", value_parser = clap::value_parser!(u64).range(..=3600))]
    once: Option<u64>,
    #[command(flatten)]
    sound: Sound,
    #[command(flatten)]
    key: Key,
}

fn misnamed(path: &Path) -> Option<String> {
    let ending = path.extension().filter(|it| !it.eq_ignore_ascii_case("wav"))?.display();
    Some(format!("The file is WAV, though its name ends in .{ending}. Vox writes no other format."))
}

impl Say {
    pub(super) async fn run(self, mut clients: Clients, output: Output) -> Result<Reply, Fault> {
        let session = AgentSession::join_this_shell(&mut clients).await?;
        let is_list = self.input.is_list();
        let api_key = self.key.read(&self.input).await?;
        let _redacted_here_too = vox_redact::Secret::new(&api_key);
        let mut voicing = self.sound.voicing(&clients, api_key).await?;
        voicing.variant = session.as_ref().map_or(0, |session| session.status.variant);
        let mut script =
            Script { segments: self.input.read().await?, voicing, pause: Duration::ZERO };
        // In these two cases the words are echoed without synth having seen them beside the keys.
        if self.dry_run || clients.is_muted() {
            script.check()?;
            for segment in &mut script.segments {
                segment.text = clients.settings.redactor.redact(&segment.text).into_owned();
            }
        }

        if self.dry_run {
            let sentences = speech::words(&clients, &script).await?;
            return Ok(Reply::new(&json!({ "sentences": sentences }), sentences.join("\n")));
        }
        let downloads = output.downloads();
        if let Some(path) = self.out {
            let written = wav::write(&clients, &script, &path, &downloads).await?;
            let text = format!("Wrote {} ({:.1} s).", written.path.display(), written.seconds);
            return Ok(Reply::new(&written, text).remark(written.fallback).remark(misnamed(&path)));
        }
        let (once, until) = (self.once.map(Duration::from_secs), until(self.no_wait));
        let said =
            speech::say(&clients, session.as_ref(), &script, once, until, &downloads).await?;
        Ok(match said.as_slice() {
            [only] if !is_list => spoken(only, &said),
            _ => spoken(&said, &said),
        })
    }
}
