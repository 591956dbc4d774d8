//! What a shortcut key runs: a spoken command, or dictation into the focused program.

use serde::Serialize;
use vox_platform::process::ancestors_of;
use vox_platform::typing::{self, Went};
use vox_proto::conversation::{
    CommandServiceClient, GetKeyStatusRequest, ListenMode, TakeCommandRequest,
};
use vox_proto::playback::Chime;
use vox_proto::synth::{SpeakRequest, speak_request::Content};
use vox_runtime::{Fault, Reason, Service};
use vox_settings::keys;

use super::{Listen, listen, only_reply};
use crate::clients::Clients;
use crate::ops::launcher::this_environment;
use crate::ops::{inbox, word};

#[derive(Serialize)]
pub(crate) struct Obeyed {
    /// Empty if this only ended another run's recording.
    pub(crate) text: String,
    pub(crate) answers: Vec<String>,
}

#[derive(Serialize)]
pub(crate) struct Dictated {
    /// Empty if this only ended another run's recording.
    pub(crate) text: String,
    went: Option<String>,
    #[serde(skip)]
    pub(crate) remark: Option<&'static str>,
    #[serde(skip)]
    pub(crate) is_lost: bool,
}

pub(crate) async fn command(clients: &Clients, push_to_talk: bool) -> Result<Obeyed, Fault> {
    clients.need(&Service::ALL).await?;
    let is_local = clients.is_local(Service::Conversation);
    let request = TakeCommandRequest {
        ancestors: ancestors_of(std::process::id()),
        playback: clients.playback_for(Service::Conversation)?,
        environment: if is_local { this_environment() } else { Default::default() },
        push_to_talk,
    };
    let mut commands = CommandServiceClient::new(clients.connection(Service::Conversation)?);
    let done = only_reply(commands.take_command(request).await?).await?;
    Ok(Obeyed { text: done.text, answers: done.answers })
}

pub(crate) async fn dictate(clients: &Clients, mode: ListenMode) -> Result<Dictated, Fault> {
    // An agent could otherwise have keys pressed at its own dialog.
    inbox::check_user(clients).await?;
    let asked = Listen { mode, toggle: true, ..Listen::default() };
    let text = match listen(clients, asked, std::future::pending(), drop).await {
        Ok(heard) if heard.text.is_empty() => {
            return Ok(Dictated { text: heard.text, went: None, remark: None, is_lost: false });
        }
        Ok(heard) => heard.text,
        Err(fault) => {
            if !matches!(fault.reason(), Reason::NothingHeard | Reason::Superseded) {
                drop(say(clients, &fault.to_string()).await);
            }
            return Err(fault);
        }
    };
    let went: Option<Went> =
        typing::type_text(&text, &Vec::from_iter(keys::secret_variables())).await;
    let remark = typing::remark(went);
    if let Some(remark) = remark {
        drop(say(clients, remark).await);
    }
    Ok(Dictated { text, went: went.map(word), remark, is_lost: went.is_none() })
}

/// A key has no terminal to show it in.
async fn say(clients: &Clients, words: &str) -> Result<(), Fault> {
    let request = SpeakRequest {
        content: Some(Content::Text(words.into())),
        voicing: Some(clients.voicing()),
        playback: clients.playback_for(Service::Synth)?,
        notice: Chime::Error.into(),
        ..SpeakRequest::default()
    };
    let mut news = clients.synth().await?.speak(request).await?.into_inner();
    while news.message().await?.is_some() {}
    Ok(())
}

/// Why a hold-to-talk key that is set does not work. Asking has a running daemon apply the settings.
pub(crate) async fn key_problem(clients: &Clients) -> Option<String> {
    let connection = clients.if_running(Service::Conversation).await.ok()??;
    let status =
        CommandServiceClient::new(connection).get_key_status(GetKeyStatusRequest {}).await.ok()?;
    Some(status.into_inner().failure?.message)
}
