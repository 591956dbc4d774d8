//! What a click asks for.

use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::extract::rejection::JsonRejection;
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};
use vox_proto::launcher::v1::SteerRequest;
use vox_proto::programs::v1::{Format, Transport};
use vox_proto::synth::v1::Voicing;
use vox_runtime::{Fault, Reason, Service};
use vox_settings::{Kind, Place, keys};

use super::{Panel, outcome, views};
use crate::ops::Vox;
use crate::ops::call::Subject;
use crate::ops::programs::Verb;

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub(super) enum Action {
    Hush,
    Snooze {
        minutes: u32,
    },
    Steer {
        id: String,
        text: String,
    },
    Interrupt {
        id: String,
    },
    StopAgent {
        id: String,
    },

    Play {
        format: String,
        album: String,
    },
    Transport {
        verb: String,
    },
    Seek {
        seconds: f64,
    },
    Volume {
        percent: u32,
    },
    Replay {
        id: String,
    },

    FinishRecording {
        id: String,
    },
    /// Zero means the latest waiter.
    Send {
        text: String,
        waiter: u64,
    },
    StartCall {
        topic: String,
        session: String,
    },
    StopCall,

    /// An empty value unsets. `root` names the repo that it is for, if it is not for all.
    Set {
        name: String,
        value: String,
        root: Option<String>,
    },
    Preview {
        root: Option<String>,
    },
    Voices {
        provider: String,
    },
    VoiceName {
        provider: String,
        model: String,
        voice: String,
        variant: u32,
    },
    Devices,

    Start,
    Doctor,
}

pub(super) async fn act(
    State(panel): State<Panel>,
    action: Result<Json<Action>, JsonRejection>,
) -> Json<Value> {
    let done = async { run(&panel, read(action)?).await };
    Json(outcome(done.await))
}

/// A refusal quotes nothing, as the request may hold a key.
fn read(action: Result<Json<Action>, JsonRejection>) -> Result<Action, Fault> {
    action.map(|Json(action)| action).map_err(|refused| match refused.status() {
        StatusCode::PAYLOAD_TOO_LARGE => {
            Reason::MessageTooLarge.because("That is over the limit of 2 MiB. Send less.")
        }
        _ => not_understood(),
    })
}

fn not_understood() -> Fault {
    Reason::BadRequest.because("The panel did not understand that. Reload the page.")
}

async fn run(panel: &Panel, action: Action) -> Result<Value, Fault> {
    let vox = Vox::at(&panel.folder)?;
    Ok(match action {
        Action::Hush => json!(vox.hush().await?),
        Action::Snooze { minutes } => json!(vox.snooze(Duration::from_secs(60) * minutes).await?),
        Action::Steer { id, text } => {
            json!(vox.launcher(None).await?.steer(SteerRequest { id, text, after: false }).await?)
        }
        Action::Interrupt { id } => json!(vox.launcher(None).await?.interrupt(id).await?),
        Action::StopAgent { id } => json!(vox.launcher(None).await?.stop(id).await?),

        Action::Play { format, album } => {
            let format = Format::from_str_name(&format!("FORMAT_{}", format.to_uppercase()));
            let play = Verb::Play { album, style: String::new(), vibe: String::new() };
            drive(&vox, format.ok_or_else(not_understood)?, play).await?
        }
        Action::Transport { verb } => {
            let verb = Transport::from_str_name(&format!("TRANSPORT_{}", verb.to_uppercase()));
            drive(&vox, Format::Music, Verb::Transport(verb.ok_or_else(not_understood)?)).await?
        }
        Action::Seek { seconds } => {
            drive(&vox, Format::Music, Verb::Seek(seconds.to_string().parse()?)).await?
        }
        Action::Volume { percent } => {
            drive(&vox, Format::Music, Verb::Volume(Some(percent))).await?
        }
        Action::Replay { id } => json!(vox.replay(&id).await?),

        Action::FinishRecording { id } => json!(panel.finishes.finish(&id)),
        Action::Send { text, waiter } => json!(vox.send_to_waiter(&text, Some(waiter)).await?),
        Action::StartCall { topic, session } => {
            let started = vox.start_call(Subject { topic, session, ..Subject::default() }, true);
            json!(started.await?.log.call.failure().map_or(Ok(()), Err)?)
        }
        Action::StopCall => json!(vox.stop_call().await?),

        Action::Set { name, value, root } => {
            json!(set(scoped(vox, root)?, &name, &value).await?)
        }
        Action::Preview { root } => json!(scoped(vox, root)?.preview().await?),
        Action::Voices { provider } => {
            let listed = vox.looking().voices(&provider).await?;
            let voices = (listed.voices.iter())
                .map(|voice| json!({ "name": voice.name, "about": voice.description }));
            json!({ "voices": Vec::from_iter(voices), "models": listed.models })
        }
        Action::VoiceName { provider, model, voice, variant } => {
            let voicing = Voicing { provider, model, voice, variant, ..Voicing::default() };
            json!(vox.looking().voice_name(voicing).await?)
        }
        Action::Devices => json!(vox.looking().devices().await?),

        Action::Start => json!(vox.need(&Service::ALL).await?),
        Action::Doctor => json!(vox.doctor().await),
    })
}

/// The player's refusals are results, but to a click they are failures like any other.
async fn drive(vox: &Vox, format: Format, verb: Verb) -> Result<Value, Fault> {
    let answer = vox.program(format, verb).await?;
    if answer.failed {
        return Err(Reason::NotPlaying.because(answer.text));
    }
    match answer.json["program"]["playback_error"].as_str() {
        Some(why) if answer.json["program"]["paused"] == false => {
            Err(Reason::NoSpeaker.because(why))
        }
        _ => Ok(Value::Null),
    }
}

/// The page may still show the repo of a panel that has since been started in another.
fn scoped(vox: Vox, root: Option<String>) -> Result<Vox, Fault> {
    match root {
        None => Ok(vox.outside_any_repo()),
        Some(_) if root == views::root(&vox) => Ok(vox),
        Some(root) => Err(Reason::BadRequest
            .because(format!("The panel no longer runs in {root}, so nothing was changed."))),
    }
}

/// Returns what the user should know of the change.
async fn set(vox: Vox, name: &str, typed: &str) -> Result<Vec<String>, Fault> {
    let setting = keys::find(name)?;
    let typed = if setting.kind == Kind::Secret { setting.pasted_key(typed)? } else { typed };
    let is_given = !typed.trim().is_empty();
    let chosen = match setting.name {
        "provider" if is_given => vox.choose_provider(typed).await?,
        "notify" if is_given => vox.choose_notify(typed).await?,
        "vibe" => vox.choose_vibe(Some(typed), None, None).await?,
        _ => {
            let place = vox.store.repo.as_ref().map(|_| Place::Repo);
            return Ok(Vec::from_iter(vox.change(name, typed, place).await?.note));
        }
    };
    Ok(chosen.notes)
}
