//! Reading and changing settings.

use std::path::PathBuf;

use serde::Serialize;
use vox_runtime::{Fault, Reason};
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

fn is_for_vendor(setting: &Setting) -> bool {
    setting.places.contains(&Place::Keys)
}

impl Vox {
    pub(crate) fn all_settings(&self) -> Vec<Entry> {
        let with_keys = self.store.load_with_keys();
        keys::ALL.iter().map(|setting| self.entry(&with_keys, setting)).collect()
    }

    pub(crate) fn setting(&self, name: &str) -> Result<Entry, Fault> {
        Ok(self.entry(&self.store.load_with_keys(), keys::find(name)?))
    }

    fn entry(&self, with_keys: &Settings, setting: &'static Setting) -> Entry {
        entry(if is_for_vendor(setting) { with_keys } else { &self.settings }, setting)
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
        for other in setting.places.iter().filter(|it| is_for_vendor(setting) && **it != place) {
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

        let now = self.store.load_with_keys();
        let (in_force, origin) = now.lookup(setting);
        let note = match value {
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
