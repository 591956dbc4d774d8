//! How things stand. Asking starts nothing.

mod vendors;

use std::path::PathBuf;

use serde::Serialize;
use vox_proto::playback::{self, PlaybackServiceClient};
use vox_proto::synth::{self, SynthServiceClient};
use vox_runtime::{Fault, Service};
use vox_settings::keys;

pub(crate) use self::vendors::{VendorUse, destination_notice, privacy};
use super::call::{self, CallStatus};
use super::microphone::Microphone;
use super::programs::Player;
use super::services::{self, Services};
use super::sessions::{self, Sessions};
use super::{context, filled, hook_problem, listen, phone, presence, remote};
use crate::clients::Clients;

#[derive(Serialize)]
pub(crate) struct Status {
    pub(crate) daemon: &'static str,
    pub(crate) enabled: bool,
    pub(crate) repo: Option<PathBuf>,
    pub(crate) provider: String,
    pub(crate) model: Option<String>,
    pub(crate) voice: Option<String>,
    pub(crate) notify: String,
    pub(crate) speak: String,
    pub(crate) vibe_mode: String,
    pub(crate) vibe: Option<String>,
    vibe_tags: Option<String>,
    pub(crate) muted: bool,
    #[serde(flatten)]
    pub(crate) sessions: Sessions,
    #[serde(flatten)]
    pub(crate) player: Player,
    #[serde(flatten)]
    pub(crate) calling: CallStatus,
    /// Null while playback is not running.
    pub(crate) presence: Option<presence::Presence>,
    /// Null while conversation is not running.
    pub(crate) phone: Option<phone::Phone>,
    provider_status: ProviderStatus,
    pub(crate) recognition: super::listen::Recognition,
    /// Says where the words go, if they go to a server.
    pub(crate) privacy: Option<String>,
    /// Those that are ready or have been sent words, while synth is running.
    pub(crate) vendors: Vec<VendorUse>,
    pub(crate) log_level: String,
    pub(crate) log: PathBuf,
    pub(crate) playing: bool,
    pub(crate) queued: u32,
    underruns: u64,
    pub(crate) microphone: Microphone,
    pub(crate) services: Services,
    pub(crate) link: super::remote::Links,
    /// Sentences about everything that is wrong.
    pub(crate) problems: Vec<String>,
}

#[derive(Serialize)]
struct ProviderStatus {
    name: String,
    /// Null while synth is not running.
    ready: Option<bool>,
    reason: Option<String>,
    detail: Option<String>,
}

pub(crate) async fn gather(clients: &Clients) -> Status {
    let (
        recognition,
        services,
        synth,
        playback,
        link,
        sessions,
        context,
        player,
        calling,
        presence,
        phone,
    ) = tokio::join!(
        listen::recognition(clients),
        services::all(clients),
        of_synth(clients),
        of_playback(clients),
        remote::links(clients),
        sessions::list(clients),
        context::problem(clients),
        Player::if_running(clients),
        call::status(clients),
        presence::read(clients),
        phone::status(clients)
    );
    let mut problems = clients.settings.all_problems();
    problems.extend(hook_problem::latest(&clients.home));
    problems.extend(crate::daemon::unshared_variables(&clients.home));
    problems.extend(context);
    problems.extend(services.values().filter_map(|service| service.error.clone()));
    let synth = or_problem(synth, &mut problems);
    let playback = or_problem(playback, &mut problems);
    let mut sessions = or_problem(sessions, &mut problems);
    let player = or_problem(player, &mut problems);
    // If conversation does not answer, that has been told.
    let mut calling = calling.unwrap_or_default();
    problems.extend(calling.wake_problem.take());
    problems.extend(listen::shortcut::key_problem(clients).await);
    problems.extend(recognition.problem(clients));
    problems.extend(player.problems());
    problems.extend(phone.iter().flat_map(|it| it.problems.clone()));
    problems.extend(sessions.failure.take());
    problems.extend(sessions.listening_failure.take());
    let (reason, detail) = synth.failure.clone().map(|it| (it.reason, it.message)).unzip();
    let provider_status = ProviderStatus {
        name: clients.settings.get(&keys::PROVIDER),
        ready: (!synth.providers.is_empty()).then_some(reason.is_none()),
        reason,
        detail,
    };
    let privacy = privacy(clients, &synth.providers);
    let vendors = synth.providers.iter().filter_map(VendorUse::of).collect();
    if synth.providers.is_empty() {
        problems.extend(clients.store.key_problems());
    }
    let microphone = Microphone::of(&playback);
    let failures = [synth.failure, synth.fallback, playback.failure, playback.microphone_failure];
    problems.extend(failures.into_iter().flatten().chain(synth.problems).map(|it| it.message));
    let mut seen = std::collections::HashSet::new();
    problems.retain(|problem| seen.insert(problem.clone()));

    Status {
        daemon: if services.values().any(|service| service.up) { "running" } else { "not running" },
        enabled: clients.is_enabled(),
        repo: clients.repo().map(|repo| repo.root().to_owned()),
        provider: clients.settings.get(&keys::PROVIDER),
        model: clients.settings.get(&keys::MODEL),
        voice: clients.settings.get(&keys::VOICE).or(filled(synth.voice)),
        notify: clients.value(&keys::NOTIFY.setting),
        speak: clients.value(&keys::SPEAK.setting),
        vibe_mode: clients.value(&keys::VIBE_MODE.setting),
        vibe: clients.settings.get(&keys::VIBE),
        vibe_tags: clients.settings.get(&keys::VIBE_TAGS),
        muted: clients.is_muted(),
        sessions,
        player,
        calling,
        presence,
        phone,
        provider_status,
        recognition,
        privacy,
        vendors,
        log_level: clients.value(&keys::LOG_LEVEL.setting),
        log: clients.home.log_file(),
        playing: playback.playing,
        queued: playback.waiting,
        underruns: playback.underruns,
        microphone,
        services,
        link,
        problems,
    }
}

fn or_problem<T: Default>(result: Result<T, Fault>, problems: &mut Vec<String>) -> T {
    result.inspect_err(|fault| problems.push(fault.to_string())).unwrap_or_default()
}

async fn of_synth(clients: &Clients) -> Result<synth::GetStatusResponse, Fault> {
    let Some(connection) = clients.if_running(Service::Synth).await? else {
        return Ok(Default::default());
    };
    let request = synth::GetStatusRequest { voicing: Some(clients.voicing()), verify: false };
    Ok(SynthServiceClient::new(connection).get_status(request).await?.into_inner())
}

pub(crate) async fn of_playback(clients: &Clients) -> Result<playback::GetStatusResponse, Fault> {
    let Some(connection) = clients.if_running(Service::Playback).await? else {
        return Ok(Default::default());
    };
    let request = playback::GetStatusRequest {};
    Ok(PlaybackServiceClient::new(connection).get_status(request).await?.into_inner())
}
