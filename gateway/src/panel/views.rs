//! The operations' results, in the shapes that `page/types.js` describes.

mod history;
mod settings;

use serde_json::{Value, json};
use vox_proto::runtime::Failure;
use vox_runtime::{Fault, Reason, Service};

pub(super) use self::history::{history, is_under_way};
pub(super) use self::settings::{root, settings};
use crate::clients::Clients;
use crate::ops;
use crate::ops::call::Log;
use crate::ops::hook_problem;
use crate::ops::launcher::Launched;
use crate::ops::remote::Links;

fn messages(failures: impl IntoIterator<Item = Failure>) -> Vec<String> {
    failures.into_iter().map(|failure| failure.message).collect()
}

pub(super) async fn sessions(clients: Clients) -> Result<Value, Fault> {
    clients.running(Service::Conversation).await?;
    let listed = ops::sessions::sessions(&clients).await?;
    let sessions = listed.sessions.iter().map(|session| {
        let (mut shown, voicing) = (json!(session), &session.voicing);
        shown["voicing"] = json!({
            "provider": voicing.provider, "model": voicing.model,
            "voice": voicing.voice, "variant": voicing.variant,
        });
        shown
    });
    let problems = [listed.failure, listed.listening_failure, hook_problem::latest(&clients.home)];
    Ok(json!({
        "sessions": Vec::from_iter(sessions),
        "quiet_until": listed.quiet_until,
        "problems": Vec::from_iter(problems.into_iter().flatten()),
    }))
}

pub(super) async fn launched(clients: Clients) -> Result<Vec<Launched>, Fault> {
    ops::launcher::launcher(&clients, None).await?.list().await
}

pub(super) async fn speaker(clients: Clients) -> Result<Value, Fault> {
    clients.running(Service::Playback).await?;
    let status = ops::status::playback_status(&clients).await?;
    let holders = status.microphone_holders.iter().filter(|holder| !holder.paused);
    Ok(json!({
        "playing": status.playing,
        "box": status.playing_box,
        "microphone": Vec::from_iter(holders.map(|holder| &holder.purpose)),
        "problems": messages(status.failure.into_iter().chain(status.microphone_failure)),
    }))
}

pub(super) async fn player(clients: Clients) -> Result<Value, Fault> {
    Ok(ops::programs::status::player_now(&clients).await?.program())
}

pub(super) async fn albums(clients: Clients) -> Result<Value, Fault> {
    let (albums, problems) = ops::programs::albums::every_album(&clients).await?;
    Ok(json!({ "albums": albums, "problems": messages(problems) }))
}

pub(super) async fn listening(clients: Clients) -> Result<Value, Fault> {
    clients.running(Service::Conversation).await?;
    let it = ops::listen::status::recognition(&clients).await;
    if it.ready.is_none() {
        return Err(
            Reason::ServiceUnavailable.because("conversation gave no answer about listening.")
        );
    }
    Ok(json!({ "provider": it.provider, "problem": it.detail, "waiters": it.waiters }))
}

/// The latest, if any is kept.
pub(super) async fn call(clients: Clients) -> Result<Value, Fault> {
    let Log { call, turns, notes, summary } = match ops::call::call_log(&clients).await {
        Err(fault) if fault.reason() == Reason::NoCall => return Ok(Value::Null),
        log => log?,
    };
    let turns = turns.into_iter().map(|turn| {
        let mut shown = json!(history::HistoryRow::from(turn.utterance));
        (shown["number"], shown["role"]) = (turn.number.into(), turn.role.into());
        shown
    });
    Ok(json!({
        "id": call.id, "state": call.state, "topic": call.topic, "project": call.project,
        "problem": call.detail.or(call.summary_problem),
        "turns": Vec::from_iter(turns), "notes": notes, "summary": summary,
    }))
}

pub(super) async fn providers(clients: Clients) -> Result<Value, Fault> {
    let status = ops::library::readiness(&clients).await?;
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
    Ok(ops::remote::links(&clients).await)
}

pub(super) async fn service(clients: Clients, service: Service) -> Result<Value, Fault> {
    let status = ops::services::service(&clients, service).await;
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
