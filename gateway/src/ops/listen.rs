//! Listening for one utterance, and sending text to a caller that waits for one.

mod session;
pub(crate) mod shortcut;
mod status;
mod transcribe;
pub(crate) mod voiceprint;

use std::path::PathBuf;

use futures::{StreamExt, stream};
use serde::Serialize;
use vox_proto::conversation::{
    ListenFinish, ListenHints, ListenMode, ListenPhase, ListenRequest, ListenStart,
    ListeningServiceClient, SendRequest, listen_request::Step, listen_response::News,
};
use vox_proto::playback::Audio;
use vox_runtime::{Connection, Fault, Reason, Service, limits};
use vox_settings::Repo;

pub(crate) use self::session::session_to_wait_for;
pub(crate) use self::status::{Recognition, Waiter, check_recognition, recognition};
pub(crate) use self::transcribe::transcribe;
use super::wav::WavFile;
use crate::clients::Clients;
use crate::workspace::Workspace;

const SAMPLE_RATE: u32 = 16_000;

#[derive(Default)]
pub(crate) struct Listen {
    pub(crate) mode: ListenMode,
    /// With [`ListenMode::Wait`], the agent session whose reply is wanted.
    pub(crate) session: Option<String>,
    /// A WAV file to keep the audio in.
    pub(crate) save: Option<PathBuf>,
    /// If a shortcut key has a recording going, it ends that instead, and its text is empty.
    pub(crate) toggle: bool,
}

pub(crate) enum Progress {
    Phase(ListenPhase),
    /// From 0 to 1.
    Level(f32),
    /// Why a wait may never hear anything.
    Warning(String),
}

#[derive(Default, Serialize)]
pub(crate) struct Transcript {
    pub(crate) text: String,
    /// For a file: the voice stood clear of the room, and the recognizer was sure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) is_clear: Option<bool>,
    /// Why this is not all that was said.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) cut_short: Option<String>,
    /// What went wrong once there were words to keep.
    #[serde(skip)]
    pub(crate) failure: Option<Fault>,
}

/// `finish` ends the utterance early. Dropping the future discards it.
pub(crate) async fn listen(
    clients: &Clients,
    listen: Listen,
    finish: impl Future<Output = ()> + Send + 'static,
    mut progress: impl FnMut(Progress),
) -> Result<Transcript, Fault> {
    let mut wav = listen.save.as_deref().map(WavFile::at).transpose()?;
    clients.need(&[Service::Conversation, Service::Playback]).await?;
    let start = Step::Start(ListenStart {
        mode: listen.mode.into(),
        session: listen.session.unwrap_or_default(),
        hints: Some(hints(clients)),
        playback: clients.playback_for(Service::Conversation)?,
        return_audio: wav.is_some(),
        toggle: listen.toggle,
    });
    // A call is cancelled only once its requests have ended too, so they end with this future.
    let (_wanted, dropped) = futures::channel::oneshot::channel::<()>();
    let finish = stream::once(finish).take_until(dropped).map(|()| Step::Finish(ListenFinish {}));
    let requests = stream::iter([start]).chain(finish).map(|it| ListenRequest { step: Some(it) });
    let mut responses = listening(clients).await?.listen(requests).await?.into_inner();
    let mut saved = Ok(());
    while let Some(response) = responses.message().await? {
        match response.news {
            Some(News::Phase(phase)) => {
                progress(Progress::Phase(phase.try_into().unwrap_or_default()));
            }
            Some(News::Level(level)) => progress(Progress::Level(level)),
            Some(News::Warning(why)) => progress(Progress::Warning(why.message)),
            Some(News::Audio(pcm)) => {
                let audio = Audio { pcm: pcm.into(), sample_rate: SAMPLE_RATE, channels: 1 };
                saved = saved.and(wav.as_mut().map_or(Ok(()), |wav| wav.add(&audio)));
            }
            Some(News::Result(result)) => {
                let saved = saved.and_then(|()| wav.map(WavFile::finish).transpose());
                let cut_short = result.cut_short.map(|why| why.message);
                return Ok(Transcript {
                    text: result.text,
                    is_clear: None,
                    cut_short,
                    failure: saved.err(),
                });
            }
            None => {}
        }
    }
    Err(broke_off())
}

/// Releases the waiter of this id or, with zero, the one that began to wait last.
pub(crate) async fn send(clients: &Clients, text: &str, waiter: u64) -> Result<Waiter, Fault> {
    limits::check_text(text.len())?;
    let request = SendRequest { text: text.into(), waiter };
    let sent = listening(clients).await?.send(request).await?.into_inner();
    Ok(sent.waiter.unwrap_or_default().into())
}

async fn only_reply<T>(replies: tonic::Response<tonic::Streaming<T>>) -> Result<T, Fault> {
    replies.into_inner().message().await?.ok_or_else(broke_off)
}

fn broke_off() -> Fault {
    Reason::ServiceUnavailable.because("Listening broke off. Run `vox doctor`.")
}

async fn listening(clients: &Clients) -> Result<ListeningServiceClient<Connection>, Fault> {
    clients.reach(Service::Conversation).await.map(ListeningServiceClient::new)
}

fn hints(workspace: &Workspace) -> ListenHints {
    let repo = workspace.repo();
    ListenHints {
        project: repo.map(Repo::project).unwrap_or_default(),
        branch: repo.and_then(Repo::branch).unwrap_or_default(),
    }
}
