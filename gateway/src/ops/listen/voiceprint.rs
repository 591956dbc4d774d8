//! The owner's voiceprint. With no files, the microphone is listened to.

use std::path::PathBuf;

use futures::{Stream, StreamExt, stream};
use serde::Serialize;
use vox_proto::conversation::{
    AddVoiceprintRequest, CheckVoiceprintRequest, CheckVoiceprintResponse,
    GetListeningStatusRequest, ListeningServiceClient, MicrophoneRecording,
    RemoveVoiceprintRequest, VoiceRecording, transcribe_request::Step, voice_recording::Part,
};
use vox_runtime::{Connection, Fault, Reason, Service};

use super::only_reply;
use super::transcribe::pieces;
use crate::clients::Clients;
use crate::ops::inbox::check_user;

#[derive(Serialize)]
pub(crate) struct Checked {
    pub(crate) is_owner: bool,
    pub(crate) is_doubtful: bool,
    pub(crate) score: f32,
}

async fn client(clients: &Clients) -> Result<ListeningServiceClient<Connection>, Fault> {
    Ok(ListeningServiceClient::new(clients.reach(Service::Conversation).await?))
}

async fn recording(
    clients: &Clients,
    files: &[PathBuf],
) -> Result<impl Stream<Item = Option<VoiceRecording>> + Send + use<>, Fault> {
    let whole = |part| Some(VoiceRecording { part: Some(part) });
    if files.is_empty() {
        clients.need(&[Service::Playback]).await?;
        let playback = clients.playback_for(Service::Conversation)?;
        return Ok(
            stream::iter([whole(Part::Microphone(MicrophoneRecording { playback }))]).left_stream()
        );
    }
    let mut all = Vec::new();
    for path in files {
        let file = fs_err::File::open(path)?;
        if file.metadata()?.is_dir() {
            return Err(Reason::NotAudio
                .because(format!("{} is a folder. Give an audio file.", path.display())));
        }
        all.push(pieces(
            tokio::fs::File::from_std(file.into_file()),
            tokio::sync::mpsc::channel(1).0,
        ));
    }
    let part = move |step| {
        whole(if let Step::Data(data) = step {
            Part::Data(data)
        } else {
            Part::End(Default::default())
        })
    };
    Ok(stream::iter(all).flatten().map(part).right_stream())
}

/// What to read aloud.
pub(crate) async fn text(clients: &Clients) -> Result<String, Fault> {
    Ok(client(clients)
        .await?
        .get_listening_status(GetListeningStatusRequest {})
        .await?
        .into_inner()
        .voiceprint_text)
}

/// Returns the seconds of speech that it was made from.
pub(crate) async fn add(clients: &Clients, files: &[PathBuf]) -> Result<f32, Fault> {
    check_user(clients).await?;
    let parts =
        recording(clients, files).await?.map(|recording| AddVoiceprintRequest { recording });
    Ok(only_reply(client(clients).await?.add_voiceprint(parts).await?).await?.seconds)
}

pub(crate) async fn check(clients: &Clients, files: &[PathBuf]) -> Result<Checked, Fault> {
    let parts =
        recording(clients, files).await?.map(|recording| CheckVoiceprintRequest { recording });
    let CheckVoiceprintResponse { is_owner, is_doubtful, score } =
        only_reply(client(clients).await?.check_voiceprint(parts).await?).await?;
    Ok(Checked { is_owner, is_doubtful, score })
}

/// Returns whether there was one.
pub(crate) async fn remove(clients: &Clients) -> Result<bool, Fault> {
    check_user(clients).await?;
    Ok(client(clients)
        .await?
        .remove_voiceprint(RemoveVoiceprintRequest {})
        .await?
        .into_inner()
        .was_there)
}

impl Checked {
    pub(crate) fn sentence(&self) -> String {
        let verdict = match (self.is_owner, self.is_doubtful) {
            (true, _) => "That is your voice",
            (_, true) => "That may be your voice, and Vox would ask for more words",
            _ => "That is not your voice",
        };
        format!("{verdict} (score {:.2}).", self.score)
    }
}
