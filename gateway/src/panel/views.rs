//! The operations' results, in the shapes that `page/types.js` describes.

mod history;
mod settings;

use std::path::Path;

use serde_json::{Value, json};
use vox_proto::runtime::Failure;
use vox_runtime::{Fault, Reason, Service};

pub(super) use self::history::{history, is_under_way, whole_texts};
pub(super) use self::settings::{root, settings};
use crate::clients::Clients;
use crate::ops::call::{self, Log};
use crate::ops::inbox::boxes::Listed;
use crate::ops::launcher::{self, Launched};
use crate::ops::programs::{Player, albums};
use crate::ops::remote::{self, Links};
use crate::ops::{
    hook_problem, inbox, library, listen, phone, presence, services, sessions, status, word,
};

fn messages(failures: impl IntoIterator<Item = Failure>) -> Vec<String> {
    failures.into_iter().map(|failure| failure.message).collect()
}

/// What every project's folder begins with tells none from another.
fn from_home(folder: &str) -> String {
    let within = std::env::home_dir().and_then(|home| Path::new(folder).strip_prefix(home).ok());
    within.map_or_else(|| folder.into(), |rest| Path::new("~").join(rest).display().to_string())
}

pub(super) async fn sessions(clients: Clients) -> Result<Value, Fault> {
    clients.running(Service::Conversation).await?;
    let listed = sessions::list(&clients).await?;
    let requests = inbox::list(&clients, String::new()).await?;
    let sessions = listed.sessions.iter().map(|session| {
        let (mut shown, voicing) = (json!(session), &session.voicing);
        if clients.is_local(Service::Conversation) {
            shown["folder"] = from_home(&session.folder).into();
        }
        shown["voicing"] = json!({
            "provider": voicing.provider, "model": voicing.model,
            "voice": voicing.voice, "variant": voicing.variant,
        });
        shown["requests"] =
            requests.iter().filter(|it| it.session == session.id).map(request).collect();
        shown
    });
    // An agent that has died is no session any more, but its failure still waits to be seen.
    let is_listed = |it: &&inbox::Request| listed.sessions.iter().any(|own| own.id == it.session);
    let died = Vec::from_iter(requests.iter().filter(|it| !is_listed(it)).map(|it| {
        json!({
            "id": it.session, "name": it.name, "host": it.host, "since": it.time,
            "requests": [request(it)],
        })
    }));
    let problems = [listed.failure, listed.listening_failure, hook_problem::latest(&clients.home)];
    Ok(json!({
        "sessions": Vec::from_iter(sessions),
        "died": died,
        "quiet_until": listed.quiet_until,
        "banner_problem": listed.banner_failure,
        "problems": Vec::from_iter(problems.into_iter().flatten()),
    }))
}

/// A card for each session on a linked box that waits on something.
pub(super) async fn boxes(clients: Clients) -> Result<Value, Fault> {
    let Listed { mut requests, problems } = inbox::boxes::list(&clients.home).await;
    let id = |it: &inbox::Request| {
        format!("{}@{}", it.session, it.on_box.as_deref().unwrap_or_default())
    };
    requests.sort_by_key(id);
    let sessions = requests.chunk_by(|a, b| id(a) == id(b)).map(|own| {
        let (first, is_waiting) = (&own[0], own.iter().any(inbox::Request::is_need));
        json!({
            "id": id(first), "name": first.full_name(), "host": first.host, "since": first.time,
            "folder": inbox::visible(&first.folder), "state": if is_waiting { "waiting" } else { "idle" },
            "requests": Vec::from_iter(own.iter().map(request)),
        })
    });
    Ok(json!({ "sessions": Vec::from_iter(sessions), "problems": problems }))
}

pub(super) fn request(request: &inbox::Request) -> Value {
    let mut shown = json!(request);
    shown["text"] = inbox::visible(&request.text).into();
    shown
}

pub(super) async fn launched(clients: Clients) -> Result<Vec<Launched>, Fault> {
    launcher::connect(&clients, None).await?.list().await
}

pub(super) async fn speaker(clients: Clients) -> Result<Value, Fault> {
    clients.running(Service::Playback).await?;
    let status = status::of_playback(&clients).await?;
    let holders = status.microphone_holders.iter().filter(|holder| !holder.paused);
    Ok(json!({
        "playing": status.playing,
        "box": status.playing_box,
        "microphone": Vec::from_iter(holders.map(|holder| &holder.purpose)),
        "problems": messages(status.failure.into_iter().chain(status.microphone_failure)),
    }))
}

pub(super) async fn player(clients: Clients) -> Result<Value, Fault> {
    Ok(Player::ask(&clients).await?.program())
}

pub(super) async fn albums(clients: Clients) -> Result<Value, Fault> {
    albums::list_all(&clients).await
}

pub(super) async fn presence(clients: Clients) -> Result<Value, Fault> {
    clients.running(Service::Playback).await?;
    let why = "playback gave no answer about where you are.";
    Ok(json!(
        presence::read(&clients).await.ok_or_else(|| Reason::ServiceUnavailable.because(why))?
    ))
}

pub(super) async fn phone(clients: Clients) -> Result<Value, Fault> {
    clients.running(Service::Conversation).await?;
    let why = "conversation gave no answer about the phone.";
    let it =
        phone::status(&clients).await.ok_or_else(|| Reason::ServiceUnavailable.because(why))?;
    Ok(json!({ "server": it.server, "answers": it.answers, "problems": it.problems }))
}

pub(super) async fn listening(clients: Clients) -> Result<Value, Fault> {
    clients.running(Service::Conversation).await?;
    let it = listen::recognition(&clients).await;
    if it.ready.is_none() {
        let why = "conversation gave no answer about listening.";
        return Err(Reason::ServiceUnavailable.because(why));
    }
    Ok(
        json!({ "provider": it.provider, "problem": it.detail, "waiters": it.waiters, "has_voiceprint": it.has_voiceprint, "voiceprint_text": it.voiceprint_text }),
    )
}

/// The latest, if any is kept.
pub(super) async fn call(clients: Clients) -> Result<Value, Fault> {
    let Log { call, turns, notes, summary } = match call::latest(&clients).await {
        Err(fault) if fault.reason() == Reason::NoCall => return Ok(Value::Null),
        log => log?,
    };
    let turns = turns.into_iter().map(|turn| {
        let mut shown = json!(history::HistoryRow::from(turn.utterance));
        (shown["number"], shown["role"]) = (turn.number.into(), turn.role.into());
        shown
    });
    Ok(json!({
        "id": call.id, "state": word(call.state), "topic": call.topic, "project": call.project,
        "session": call.session,
        "problem": call.detail.or(call.summary_problem),
        "turns": Vec::from_iter(turns), "notes": notes, "summary": summary,
    }))
}

pub(super) async fn providers(clients: Clients) -> Result<Value, Fault> {
    let status = library::synth_status(&clients, None).await?;
    let providers = status.providers.into_iter().map(|provider| {
        let away = provider.vendor.filter(|vendor| vendor.leaves_machine);
        let (reason, problem) = provider.failure.map(|it| (it.reason, it.message)).unzip();
        json!({
            "name": provider.name, "reason": reason, "problem": problem,
            "destination": away.map(|vendor| vendor.destination),
        })
    });
    let problems = messages(status.fallback.into_iter().chain(status.problems));
    Ok(json!({ "providers": Vec::from_iter(providers), "problems": problems }))
}

pub(super) async fn links(clients: Clients) -> Result<Links, Fault> {
    Ok(remote::links(&clients).await)
}

pub(super) async fn service(clients: Clients, service: Service) -> Result<Value, Fault> {
    let status = services::one(&clients, service).await;
    let endpoint = clients.endpoint(service).ok();
    let place = match endpoint {
        Some(endpoint) if endpoint.is_local() => "here",
        Some(endpoint) if endpoint.is_link() => "link",
        _ => "elsewhere",
    };
    // Without its uptime, which would make news of every look.
    Ok(json!({
        "up": status.up, "pid": status.pid, "version": status.version,
        "endpoint": status.endpoint, "place": place, "problem": status.error,
    }))
}
