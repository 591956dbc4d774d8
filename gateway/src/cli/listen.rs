//! `vox listen` and `vox transcribe`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use indicatif::ProgressBar;
use serde_json::{Value, json};
use tokio::io::AsyncReadExt;
use vox_proto::conversation::{ListenMode, ListenPhase};
use vox_runtime::{Fault, Reason};

use super::output::{Output, Reply, clock, style};
use crate::clients::Clients;
use crate::ops::listen::{self, Progress, Recognition, Transcript, shortcut};

/// The meter shows this many decibels below full scale.
const METER_RANGE: f32 = 60.0;

#[derive(clap::Args)]
pub(super) struct Listen {
    /// Wait for as long as it takes, for speech or for text sent from the panel
    #[arg(long, conflicts_with = "push_to_talk")]
    wait: bool,
    /// Wait for this agent session's hands-free reply, and leave the microphone shut
    #[arg(long, value_name = "ID", requires = "wait", conflicts_with = "save")]
    session: Option<String>,
    /// Take one spoken command, such as "who is waiting?"; running it again ends the recording
    #[arg(long, conflicts_with_all = ["wait", "save", "types"])]
    command: bool,
    /// Type the words into the focused program; running it again ends the recording
    #[arg(long = "type", conflicts_with_all = ["wait", "save"])]
    types: bool,
    /// Listen through any pause, until you press Enter or, with --command or --type, run it again
    #[arg(long)]
    push_to_talk: bool,
    /// Keep the audio, as a WAV file
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
}

impl Listen {
    pub(super) async fn run(self, clients: &Clients, output: Output) -> Result<Reply, Fault> {
        let (mode, session) = match (self.wait, self.push_to_talk) {
            (true, _) => {
                let session = listen::session_to_wait_for(clients, self.session.as_deref());
                (ListenMode::Wait, session.await?)
            }
            (_, true) => (ListenMode::PushToTalk, None),
            _ => (ListenMode::Unspecified, None),
        };
        if self.command {
            let done = shortcut::command(clients, self.push_to_talk).await?;
            let said = Some(format!("you: {}", done.text)).filter(|_| !done.text.is_empty());
            let lines = said.into_iter().chain(done.answers.iter().map(|it| format!("vox: {it}")));
            return Ok(Reply::new(&done, Vec::from_iter(lines).join("\n")));
        }
        if self.types {
            let done = shortcut::dictate(clients, mode).await?;
            // Words that went nowhere are printed, so that they are not lost.
            return Ok(match done.remark.map(String::from) {
                Some(why) if done.is_lost => Reply::new(
                    &json!({ "text": done.text, "reason": Reason::NoKeyboard.name() }),
                    &done.text,
                )
                .error(why),
                remark => Reply::new(&done, "").remark(remark),
            });
        }
        let finish = async move {
            if mode != ListenMode::PushToTalk {
                return std::future::pending().await;
            }
            let mut stdin = tokio::io::stdin();
            while stdin.read_u8().await.is_ok_and(|key| key != b'\n') {}
        };
        let meter = meter(output);
        let show = |progress| match progress {
            Progress::Phase(phase) => meter.set_message(words_for(phase, mode)),
            Progress::Warning(why) => meter.suspend(|| output.note(&why)),
            Progress::Level(level) => {
                meter.set_position((20.0 * level.log10() + METER_RANGE) as u64);
            }
        };
        let request = listen::Listen { mode, session, save: self.save, toggle: false };
        let transcript = listen::listen(clients, request, finish, show).await?;
        Ok(reply(&transcript, &transcript.text))
    }
}

/// It is cleared when it is dropped.
fn meter(output: Output) -> ProgressBar {
    if !output.is_for_a_person() {
        return ProgressBar::hidden();
    }
    ProgressBar::new(METER_RANGE as u64).with_style(style("{bar:20.green} {msg}"))
}

fn words_for(phase: ListenPhase, mode: ListenMode) -> &'static str {
    match (phase, mode) {
        (ListenPhase::Recognizing, _) => "Recognizing",
        (ListenPhase::Waiting | ListenPhase::Unspecified, _) => "Waiting",
        (_, ListenMode::PushToTalk) => "Listening. Press Enter to finish.",
        (ListenPhase::Open, _) => "Listening",
        (ListenPhase::Speaking, _) => "Hearing you",
    }
}

pub(super) async fn transcribe(
    clients: &Clients,
    file: &Path,
    output: Output,
) -> Result<Reply, Fault> {
    let show = |line: &str| {
        if !output.json {
            output.print(&Reply::new(&Value::Null, line));
        }
    };
    let transcript = if file != Path::new("-") {
        let opened = fs_err::File::open(file)?;
        if opened.metadata()?.is_dir() {
            let folder = format!("{} is a folder. Give an audio file.", file.display());
            return Err(Reason::NotAudio.because(folder));
        }
        let audio = tokio::fs::File::from_std(opened.into_file());
        listen::transcribe(clients, audio, show).await?
    } else if io::stdin().is_terminal() {
        return Err(Reason::NotAudio.because("stdin is a terminal. Pipe audio in, or name a file."));
    } else {
        listen::transcribe(clients, tokio::io::stdin(), show).await?
    };
    Ok(reply(&transcript, ""))
}

fn reply(transcript: &Transcript, shown: &str) -> Reply {
    let Some(fault) = &transcript.failure else {
        return Reply::new(transcript, shown).remark(transcript.cut_short.clone());
    };
    let kept = json!({ "text": transcript.text, "reason": fault.reason().name() });
    Reply::new(&kept, shown).error(fault.to_string())
}

/// For `vox status`.
pub(super) fn rows(recognition: &Recognition) -> Vec<[String; 2]> {
    let model = recognition.model.as_ref().map(|it| format!(", {it}")).unwrap_or_default();
    let state = if recognition.ready == Some(false) { ", not ready" } else { "" };
    let mut rows = vec![["recognition".into(), format!("{}{model}{state}", recognition.provider)]];
    rows.extend(recognition.waiters.iter().map(|waiter| {
        let place = waiter.project.as_ref().map(|it| format!(" in {it}")).unwrap_or_default();
        let session = waiter.session.as_ref().map(|id| format!(" for session {id:.8}"));
        let session = session.unwrap_or_default();
        let since = waiter.since.map(|it| format!(" since {}", clock(it))).unwrap_or_default();
        ["waiting".into(), format!("vox listen --wait{place}{session}{since}")]
    }));
    rows
}
