//! Reading and changing settings.

use std::collections::HashMap;
use std::path::PathBuf;

use serde::Serialize;
use vox_proto::synth::{GetStatusRequest, SynthServiceClient};
use vox_runtime::{Endpoint, Fault, Reason, Service};
use vox_settings::{Effect, Kind, Origin, Place, Setting, Settings, Snapshot, keys};

use super::{call, enable, filled, library, services, sessions};
use crate::clients::Clients;
use crate::workspace::Workspace;

#[derive(Serialize)]
pub(crate) struct Entry {
    pub(crate) name: &'static str,
    /// Null if it is unset, or is a secret.
    pub(crate) value: Option<String>,
    pub(crate) is_set: bool,
    pub(crate) origin: Origin,
    pub(crate) kind: String,
    default: Option<String>,
    pub(crate) help: &'static str,
    places: &'static [Place],
    effect: Effect,
    variable: Option<&'static str>,
}

#[derive(Serialize)]
pub(crate) struct Changed {
    #[serde(flatten)]
    pub(crate) entry: Entry,
    pub(crate) path: PathBuf,
    /// Why the change is not, or not yet, in force.
    pub(crate) note: Option<String>,
}

fn entry(settings: &Settings, setting: &'static Setting) -> Entry {
    let (value, origin) = settings.lookup(setting);
    Entry {
        name: setting.name,
        value: filled(value.into()).filter(|_| setting.kind != Kind::Secret),
        is_set: origin != Origin::Default,
        origin,
        kind: setting.kind.describe(),
        default: filled(setting.default.into()),
        help: setting.help,
        places: setting.places,
        effect: setting.effect,
        variable: setting.variable,
    }
}

/// What the variables of the running daemon set, which need not be this shell's.
type DaemonEnvironment = Option<HashMap<String, String>>;

/// It starts nothing. With no daemon, this process's variables count, as one would get them.
pub(crate) async fn daemon_environment(clients: &Clients) -> DaemonEnvironment {
    clients.endpoint(Service::Synth).ok().filter(Endpoint::is_local)?;
    let mut synth = SynthServiceClient::new(clients.if_running(Service::Synth).await.ok()??);
    Some(synth.get_status(GetStatusRequest::default()).await.ok()?.into_inner().environment)
}

pub(crate) fn all(workspace: &Workspace, daemon: &DaemonEnvironment) -> Vec<Entry> {
    let as_daemon_sees = as_daemon_sees(workspace, daemon);
    keys::ALL.iter().map(|setting| shown(workspace, &as_daemon_sees, setting)).collect()
}

pub(crate) async fn get(clients: &Clients, name: &str) -> Result<Entry, Fault> {
    let setting = keys::find(name)?;
    Ok(shown(clients, &as_daemon_sees(clients, &environment_for(clients, setting).await), setting))
}

async fn environment_for(clients: &Clients, setting: &Setting) -> DaemonEnvironment {
    if setting.is_for_vendor() { daemon_environment(clients).await } else { None }
}

fn as_daemon_sees(workspace: &Workspace, daemon: &DaemonEnvironment) -> Snapshot {
    let mut settings = workspace.store.load();
    daemon.iter().for_each(|daemon| settings.show_environment_of(daemon));
    settings
}

fn shown(workspace: &Workspace, as_daemon_sees: &Settings, setting: &'static Setting) -> Entry {
    entry(if setting.is_for_vendor() { as_daemon_sees } else { &workspace.settings }, setting)
}

/// Stores `typed`, or unsets if it is empty. With no place given, it is the setting's first.
pub(crate) async fn change(
    clients: &Clients,
    name: &str,
    typed: &str,
    place: Option<Place>,
) -> Result<Changed, Fault> {
    let setting = keys::find(name)?;
    let usual = setting.places.iter().copied().find(|place| clients.store.path(*place).is_some());
    let place = match place.or(usual) {
        Some(Place::Repo) if setting.places.contains(&Place::Local) => Place::Local,
        Some(Place::User) if setting.places == [Place::Keys] => Place::Keys,
        place => place.unwrap_or(Place::Local),
    };
    let value = setting.normalize(typed)?;
    if let Some(value) = &value {
        check_name(clients, setting, value).await?;
    }
    let path = clients.store.save(place, setting, typed)?;
    // Both of the user's files may hold it, and the old value must not show through.
    for other in setting.places.iter().filter(|it| setting.is_for_vendor() && **it != place) {
        clients.store.save(*other, setting, "")?;
    }
    if place == Place::Local && path.exists() {
        enable::ignore_local_file(clients)?;
    }
    let is_vibe = setting.name.starts_with("vibe");
    let trace = if is_vibe { "[vibe-trace] vibe set: " } else { "" };
    tracing::info!(setting = setting.name, "{trace}changed");
    if is_vibe {
        sessions::reset_vibe(clients, place).await?;
    }
    if setting.name == keys::LOG_LEVEL.setting.name {
        services::apply_log_level(clients).await?;
    }
    if setting.name == keys::CALL_WAKE_PHRASE.setting.name {
        call::apply_wake_phrase(clients).await?;
    }
    if [&keys::COMMAND_KEY, &keys::TYPE_KEY].iter().any(|it| it.setting.name == setting.name) {
        clients.need(&Service::ALL).await?;
        super::listen::shortcut::key_problem(clients).await;
    }

    let daemon = environment_for(clients, setting).await;
    let now = as_daemon_sees(clients, &daemon);
    let (in_force, origin) = now.lookup(setting);
    let is_daemons = daemon.is_some() && origin == Origin::Environment;
    let opens_the_microphone = [&keys::ANSWER_BY_VOICE, &keys::HANDS_FREE]
        .iter()
        .any(|it| it.setting.name == setting.name);
    let note = match value {
        _ if is_daemons && value.as_deref() != Some(in_force) => Some(format!(
            "{} in the daemon's environment overrides this, so nothing has changed yet. Run \
                 `vox daemon restart` from a shell that does not set it.",
            Vec::from_iter(setting.variables()).join(" or ")
        )),
        Some(value) if value != in_force => Some(overridden(setting, origin)),
        _ if setting.effect == Effect::Restart => {
            Some("It takes effect after `vox daemon restart`.".into())
        }
        Some(_) if opens_the_microphone && in_force == "y" && !clients.home.voiceprint().exists() => {
            Some("Anyone in the room can answer. To let only your voice, run `vox voiceprint add`: it takes 15 s.".into())
        }
        _ => None,
    };
    Ok(Changed { entry: entry(&now, setting), path, note })
}

/// Refuses a provider, model or voice that does not exist.
pub(super) async fn check_name(
    clients: &Clients,
    setting: &Setting,
    value: &str,
) -> Result<(), Fault> {
    let unknown = match setting.name {
        "provider" => Reason::UnknownProvider,
        "model" => Reason::UnknownModel,
        "voice" => Reason::UnknownVoice,
        _ => return Ok(()),
    };
    let mut trial = Settings::default();
    trial.put(Origin::Argument, &keys::PROVIDER.setting, &clients.settings.get(&keys::PROVIDER))?;
    trial.put(Origin::Argument, setting, value)?;
    let status = library::synth_status(clients, Some(vox_runtime::voicing(&trial))).await?;
    status.failure.map(Fault::from).filter(|fault| fault.reason() == unknown).map_or(Ok(()), Err)
}

fn overridden(setting: &Setting, by: Origin) -> String {
    let is_set = |variable: &&str| std::env::var_os(variable).is_some_and(|it| !it.is_empty());
    match (by, setting.variables().filter(is_set).last()) {
        (Origin::Environment, Some(variable)) => {
            format!("It is stored, but {variable} overrides it here.")
        }
        (Origin::Default, _) => "It is stored, but another provider is in force here.".into(),
        _ => "It is stored, but this repo's own setting overrides it here.".into(),
    }
}
