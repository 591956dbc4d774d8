//! The steps of `vox setup` that no other command has.

use std::time::Duration;

use serde::Serialize;
use vox_runtime::{Fault, Reason, Service};
use vox_settings::{Place, keys};

use super::speech::{self, Progress, Script, Segment, Until};
use super::utterance::Utterance;
use super::wav::{self, Written};
use super::{config, library, listen, microphone};
use crate::clients::Clients;

const GREETING: &str = "Vox is installed. This is how your agents will sound.";

#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum Greeting {
    Said(Box<Utterance>),
    /// There is no speaker.
    Written(Written),
}

/// Fetches the default voice, which also stands in for any other, and returns its name.
pub(crate) async fn fetch_voice(
    clients: &Clients,
    progress: Progress<'_>,
) -> Result<Option<String>, Fault> {
    // Voices are listed first. The far larger recognizer waits until the microphone is wanted.
    let models = library::models(clients).await?;
    let Some(voice) = models.into_iter().find(|model| model.is_default) else { return Ok(None) };
    Ok(library::pull_models(clients, vec![voice.name], progress).await?.pop())
}

pub(crate) async fn greet(clients: &Clients, progress: Progress<'_>) -> Result<Greeting, Fault> {
    let script = Script {
        segments: vec![Segment { text: GREETING.into(), ..Segment::default() }],
        voicing: clients.voicing(),
        pause: Duration::ZERO,
    };
    let said = speech::say(clients, None, &script, Some(Duration::ZERO), Until::Ended, progress);
    let said = said.await.and_then(|mut all| {
        let only = all.pop().ok_or_else(|| Reason::NothingToSay.because("Nothing was said."))?;
        only.failure().map_or(Ok(only), Err)
    });
    match said {
        Err(fault) if fault.reason() == Reason::NoSpeaker => {
            let path = clients.home.root().join("hello.wav");
            wav::write(clients, &script, &path, progress).await.map(Greeting::Written)
        }
        said => said.map(|said| Greeting::Said(said.into())),
    }
}

/// Turns on answers by voice, once the microphone has opened and the recognizer is here.
/// Returns what to tell the user of the microphone.
pub(crate) async fn use_microphone(
    clients: &Clients,
    progress: Progress<'_>,
) -> Result<String, Fault> {
    clients.need(&[Service::Playback, Service::Conversation]).await?;
    let checked = match microphone::try_microphone(clients).await {
        // A noise gate does the same, and works.
        Err(fault) if fault.reason() == Reason::MicrophoneSilent => fault.to_string(),
        checked => checked?,
    };
    let recognition = listen::recognition(clients).await;
    let mendable = [Reason::ModelMissing, Reason::ModelDamaged].map(Reason::name);
    if recognition.reason.is_some_and(|reason| mendable.contains(&reason.as_str())) {
        library::pull_models(clients, Vec::from_iter(recognition.model), progress).await?;
    }
    config::change(clients, keys::ANSWER_BY_VOICE.setting.name, "y", Some(Place::User)).await?;
    Ok(checked)
}
