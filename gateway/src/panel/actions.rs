//! What a click asks for.

mod settings;

use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::extract::rejection::JsonRejection;
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};
use vox_proto::conversation::{Allowed, Denied, answer_request::Answer as Given};
use vox_proto::programs::{Format, Play, PlayFrom, Transport};
use vox_proto::runtime::Failure;
use vox_proto::synth::Voicing;
use vox_runtime::{Fault, Reason, Service};

use self::settings::scoped;
use super::{Panel, outcome, views};
use crate::clients::Clients;
use crate::daemon;
use crate::ops::call::{self, Subject};
use crate::ops::listen::voiceprint;
use crate::ops::programs::{Answer, player};
use crate::ops::{doctor, hush, inbox, launcher, library, listen, phone, preview, sessions};

/// A `root` names the repo that an action is for, if it is not for all.
#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub(super) enum Action {
    Hush,
    Snooze { minutes: u32 },
    Approve { who: String },
    Deny { who: String, words: String },
    Reply { who: String, text: String },
    Interrupt { who: String },
    Jump { who: String },
    WholeRequest { who: String },
    InterruptAgent { id: String },
    StopAgent { id: String },

    Play { format: String, album: String, part: Option<u32> },
    Albums,
    Transport { verb: String },
    Seek { seconds: f64 },
    Volume { percent: u32 },
    Replay { id: String },
    WholeTexts,

    FinishRecording { id: String },
    Send { text: String, waiter: u64 },
    StartCall { topic: String, session: String },
    StopCall,
    SendCallNotes,
    AddVoiceprint,
    CheckVoiceprint,
    RemoveVoiceprint,

    Set { name: String, value: String, root: Option<String> },
    Preview { root: Option<String> },
    Voices { provider: String },
    VoiceName { provider: String, model: String, voice: String, variant: u32 },
    Devices,
    PairPhone { server: String, token: String, answers: bool },
    TestPhone,
    UnpairPhone,

    Start,
    Restart,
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
    let clients = Clients::at(&panel.folder)?;
    let launcher = || launcher::connect(&clients, None);
    let answer = async |who, given| inbox::answer(&clients, who, given).await.map(|it| it.receipt);
    Ok(match action {
        Action::Hush => json!(hush::hush(&clients, None).await?),
        Action::Snooze { minutes } => {
            json!(sessions::snooze(&clients, Duration::from_secs(60) * minutes).await?)
        }
        Action::Approve { who } => json!(answer(who, Given::Approve(Allowed {})).await?),
        Action::Deny { who, words } => json!(answer(who, Given::Deny(Denied { words })).await?),
        Action::Reply { who, text } => json!(answer(who, Given::Reply(text)).await?),
        Action::Interrupt { who } => {
            json!(answer(who, Given::Interrupt(Default::default())).await?)
        }
        Action::Jump { who } => json!(inbox::jump(&clients, who).await?.note),
        Action::WholeRequest { who } => {
            json!(inbox::list(&clients, who).await?.first().map(views::request))
        }
        Action::InterruptAgent { id } => json!(launcher().await?.interrupt(id).await?),
        Action::StopAgent { id } => json!(launcher().await?.stop(id).await?),

        Action::Play { format, album, part } => {
            let format = Format::from_str_name(&format!("FORMAT_{}", format.to_uppercase()));
            let format = format.ok_or_else(not_understood)?.into();
            applied(match part {
                Some(part) => player::play_from(&clients, PlayFrom { format, album, part }).await?,
                None => player::play(&clients, Play { format, album, ..Play::default() }).await?,
            })?
        }
        Action::Albums => views::albums(clients.passive()).await?,
        Action::Transport { verb } => {
            let verb = Transport::from_str_name(&format!("TRANSPORT_{}", verb.to_uppercase()));
            let verb = verb.ok_or_else(not_understood)?;
            applied(player::transport(&clients, Format::Music, verb).await?)?
        }
        Action::Seek { seconds } => {
            applied(player::seek(&clients, Format::Music, seconds.to_string().parse()?).await?)?
        }
        Action::Volume { percent } => {
            applied(player::volume(&clients, Format::Music, Some(percent)).await?)?
        }
        Action::Replay { id } => json!(preview::replay(&clients, &id).await?),
        Action::WholeTexts => views::whole_texts(&clients.passive()).await?,

        Action::FinishRecording { id } => json!(panel.finishes.finish(&id)),
        Action::Send { text, waiter } => {
            json!(listen::send(&clients, &text, waiter).await?)
        }
        Action::StartCall { topic, session } => {
            let subject = Subject { topic, session, ..Subject::default() };
            let started = call::start(&clients, None, subject, true).await?;
            json!(started.log.call.failure().map_or(Ok(()), Err)?)
        }
        Action::StopCall => json!(call::stop(&clients).await?),
        Action::SendCallNotes => json!(call::send_notes(&clients, String::new()).await?),
        Action::AddVoiceprint => json!(voiceprint::add(&clients, &[]).await?),
        Action::CheckVoiceprint => json!(voiceprint::check(&clients, &[]).await?.sentence()),
        Action::RemoveVoiceprint => json!(voiceprint::remove(&clients).await?),

        Action::Set { name, value, root } => {
            settings::set(scoped(clients, root)?, &name, &value).await?
        }
        Action::Preview { root } => json!(preview::sample(&scoped(clients, root)?).await?),
        Action::Voices { provider } => settings::voices(&clients.passive(), provider).await?,
        Action::VoiceName { provider, model, voice, variant } => {
            let voicing = Voicing { provider, model, voice, variant, ..Voicing::default() };
            let status = library::synth_status(&clients.passive(), Some(voicing)).await?;
            json!(Some(status.voice).filter(|name| !name.is_empty()))
        }
        Action::Devices => json!(library::devices(&clients.passive()).await?),
        Action::PairPhone { server, token, answers } => {
            pair(&clients, server, token, answers).await?
        }
        Action::TestPhone => json!(phone::test(&clients).await?),
        Action::UnpairPhone => json!(phone::unpair(&clients).await?),

        Action::Start => json!(clients.need(&Service::ALL).await?),
        Action::Restart => {
            daemon::stop_but_keep_ports(&clients.home).await?;
            json!(clients.need(&Service::ALL).await?)
        }
        Action::Doctor => json!(doctor::run(&clients).await),
    })
}

/// The QR code is a row of booleans for each of its lines.
async fn pair(
    clients: &Clients,
    server: String,
    token: String,
    answers: bool,
) -> Result<Value, Fault> {
    if server.is_empty() && !token.is_empty() {
        let why = "A token is for a server of your own. Give its address too.";
        return Err(Reason::BadRequest.because(why));
    }
    let paired = phone::pair(clients, server, token, answers).await?;
    let code = paired.code()?;
    let dark = Vec::from_iter(code.to_colors().into_iter().map(|it| it == qrcode::Color::Dark));
    let rows = Vec::from_iter(dark.chunks(code.width()));
    Ok(json!({ "url": paired.url, "privacy": paired.privacy, "code": rows }))
}

/// The player's refusals are results, but to a click they are failures like any other.
fn applied(answer: Answer) -> Result<Value, Fault> {
    if answer.failed {
        let reason = answer.json["reason"].as_str().unwrap_or_default().into();
        return Err(Failure { reason, message: answer.text }.into());
    }
    match answer.json["program"]["playback_error"].as_str() {
        Some(why) if answer.json["program"]["paused"] == false => {
            Err(Reason::NoSpeaker.because(why))
        }
        _ => Ok(Value::Null),
    }
}
