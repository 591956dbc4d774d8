//! Reading and changing settings.

use std::collections::HashMap;
use std::path::PathBuf;

use serde::Serialize;
use vox_proto::synth::v1::GetStatusRequest;
use vox_proto::synth::v1::synth_service_client::SynthServiceClient;
use vox_runtime::{Endpoint, Fault, Reason, Service};
use vox_settings::{Effect, Kind, Origin, Place, Setting, Settings, keys};

use super::{Vox, filled};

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
pub(crate) struct DaemonEnvironment(Option<HashMap<String, String>>);

impl Vox {
    /// It starts nothing. With no daemon, this process's variables count, as one would get them.
    pub(crate) async fn daemon_environment(&self) -> DaemonEnvironment {
        let asked = async {
            self.endpoint(Service::Synth).ok().filter(Endpoint::is_local)?;
            let mut synth = SynthServiceClient::new(self.if_running(Service::Synth).await.ok()??);
            Some(synth.get_status(GetStatusRequest::default()).await.ok()?.into_inner().environment)
        };
        DaemonEnvironment(asked.await)
    }

    pub(crate) fn all_settings(&self, daemon: &DaemonEnvironment) -> Vec<Entry> {
        let as_daemon_sees = self.as_daemon_sees(daemon);
        keys::ALL.iter().map(|setting| self.entry(&as_daemon_sees, setting)).collect()
    }

    pub(crate) async fn setting(&self, name: &str) -> Result<Entry, Fault> {
        let setting = keys::find(name)?;
        Ok(self.entry(&self.as_daemon_sees(&self.environment_for(setting).await), setting))
    }

    async fn environment_for(&self, setting: &Setting) -> DaemonEnvironment {
        match setting.is_for_vendor() {
            true => self.daemon_environment().await,
            false => DaemonEnvironment(None),
        }
    }

    fn as_daemon_sees(
        &self,
        DaemonEnvironment(daemon): &DaemonEnvironment,
    ) -> vox_settings::Snapshot {
        let mut settings = self.store.load();
        daemon.iter().for_each(|daemon| settings.show_environment_of(daemon));
        settings
    }

    fn entry(&self, as_daemon_sees: &Settings, setting: &'static Setting) -> Entry {
        entry(if setting.is_for_vendor() { as_daemon_sees } else { &self.settings }, setting)
    }

    /// Stores `typed`, or unsets if it is empty. With no place given, it is the setting's first.
    pub(crate) async fn change(
        &self,
        name: &str,
        typed: &str,
        place: Option<Place>,
    ) -> Result<Changed, Fault> {
        let setting = keys::find(name)?;
        let usual = setting.places.iter().copied().find(|place| self.store.path(*place).is_some());
        let place = match place.or(usual) {
            Some(Place::Repo) if setting.places.contains(&Place::Local) => Place::Local,
            Some(Place::User) if setting.places == [Place::Keys] => Place::Keys,
            place => place.unwrap_or(Place::Local),
        };
        let value = setting.normalize(typed)?;
        if let Some(value) = &value {
            self.check_name(setting, value).await?;
        }
        let path = self.store.save(place, setting, typed)?;
        // Both of the user's files may hold it, and the old value must not show through.
        for other in setting.places.iter().filter(|it| setting.is_for_vendor() && **it != place) {
            self.store.save(*other, setting, "")?;
        }
        if place == Place::Local && path.exists() {
            self.ignore_local_file()?;
        }
        let is_vibe = setting.name.starts_with("vibe");
        tracing::info!(
            setting = setting.name,
            "{}changed",
            if is_vibe { "[vibe-trace] vibe set: " } else { "" }
        );
        if is_vibe {
            self.reset_vibe(place).await?;
        }
        if setting.name == keys::LOG_LEVEL.setting.name {
            self.apply_log_level().await?;
        }
        if setting.name == keys::CALL_WAKE_PHRASE.setting.name {
            self.apply_wake_phrase().await?;
        }

        let daemon = self.environment_for(setting).await;
        let now = self.as_daemon_sees(&daemon);
        let (in_force, origin) = now.lookup(setting);
        let note = match value {
            _ if daemon.0.is_some()
                && origin == Origin::Environment
                && value.as_deref() != Some(in_force) =>
            {
                Some(format!(
                    "{} in the daemon's environment overrides this, so nothing has changed yet. Run \
                 `vox daemon restart` from a shell that does not set it.",
                    Vec::from_iter(setting.variables()).join(" or ")
                ))
            }
            Some(value) if value != in_force => Some(overridden(setting, origin)),
            _ if setting.effect == Effect::Restart => {
                Some("It takes effect after `vox daemon restart`.".into())
            }
            _ => None,
        };
        Ok(Changed { entry: entry(&now, setting), path, note })
    }

    /// Refuses a provider, model or voice that does not exist.
    pub(super) async fn check_name(&self, setting: &Setting, value: &str) -> Result<(), Fault> {
        let unknown = match setting.name {
            "provider" => Reason::UnknownProvider,
            "model" => Reason::UnknownModel,
            "voice" => Reason::UnknownVoice,
            _ => return Ok(()),
        };
        let mut trial = Settings::default();
        trial.put(
            Origin::Argument,
            &keys::PROVIDER.setting,
            &self.settings.get(&keys::PROVIDER),
        )?;
        trial.put(Origin::Argument, setting, value)?;
        let status = self.readiness_for(vox_runtime::voicing(&trial)).await?;
        status
            .failure
            .map(Fault::from)
            .filter(|fault| fault.reason() == unknown)
            .map_or(Ok(()), Err)
    }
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
