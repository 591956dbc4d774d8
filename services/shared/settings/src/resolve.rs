//! Which value is in force, and where it came from.

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeBounds;

use serde::Serialize;

use crate::setting::belongs_elsewhere;
use crate::{Error, Key, Kind, Setting, Value, keys};

/// Where a value came from. A later one overrides an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Default,
    User,
    Repo,
    Session,
    Environment,
    Argument,
}

/// A sentence about something stored that could not be used.
pub type Problem = String;

/// The value of an address that was refused. It leads nowhere, whereas the default would send
/// words and keys to a place that the user did not mean.
pub const NOT_UNDERSTOOD: &str = "(not understood)";

/// The settings in force in one place at one time.
#[derive(Clone, Default)]
pub struct Settings {
    values: BTreeMap<&'static str, BTreeMap<Origin, String>>,
    pub(crate) problems: Vec<Problem>,
    /// Every key that was read, even one that was refused or overridden.
    pub(crate) secrets: Vec<String>,
}

impl Settings {
    pub fn get<T: Value>(&self, key: &Key<T>) -> T {
        T::read(self.lookup(&key.setting).0).unwrap_or_default()
    }

    /// The kept spelling of the value in force, empty if it is unset.
    pub fn lookup(&self, setting: &Setting) -> (&str, Origin) {
        let found = self.chosen(setting);
        // A shell's model outlasts any change of provider, and must not silence one that has none.
        let is_shells_model =
            setting.name == keys::MODEL.setting.name && found.1 == Origin::Environment;
        if is_shells_model && self.vendor(Origin::Argument).is_none() {
            return (setting.default, Origin::Default);
        }
        found
    }

    /// The provider as chosen by the origins up to `last`, if it is a cloud vendor.
    pub fn vendor(&self, last: Origin) -> Option<&'static str> {
        let (provider, _) = self.up_to(&keys::PROVIDER.setting, last);
        keys::vendors().find(|vendor| vendor.eq_ignore_ascii_case(provider))
    }

    fn chosen(&self, setting: &Setting) -> (&str, Origin) {
        let found = self.up_to(setting, Origin::Argument);
        let names_a_provider_thing =
            [keys::VOICE.setting.name, keys::MODEL.setting.name].contains(&setting.name);
        if names_a_provider_thing && self.provider_changed_above(found.1) {
            return (setting.default, Origin::Default);
        }
        found
    }

    /// The value that came from `origin`, whether or not it is in force.
    pub fn given_by(&self, origin: Origin, setting: &Setting) -> Option<&str> {
        self.values.get(setting.name)?.get(&origin).map(String::as_str)
    }

    /// What could not be understood while loading.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// Adds a value, which counts unless a later origin has one. An empty value unsets.
    pub fn put(&mut self, origin: Origin, setting: &Setting, typed: &str) -> Result<(), Error> {
        let by_origin = self.values.entry(setting.name).or_default();
        match setting.normalize(typed)? {
            Some(kept) => by_origin.insert(origin, kept),
            None => by_origin.remove(&origin),
        };
        Ok(())
    }

    /// Like [`Self::put`], for the user's own files and variables, whose secrets are then redacted.
    pub(crate) fn put_stored(
        &mut self,
        origin: Origin,
        setting: &Setting,
        typed: &str,
    ) -> Result<(), Error> {
        if typed.trim().is_empty() {
            return Ok(());
        }
        let put = self.put(origin, setting, typed).inspect_err(|_| self.refuse(origin, setting));
        if setting.kind == Kind::Secret {
            let kept = self.given_by(origin, setting).map(String::from);
            self.secrets.extend(kept.into_iter().chain([typed.trim().into()]));
        }
        put
    }

    /// Notes that `origin` has a value which cannot be used.
    pub(crate) fn refuse(&mut self, origin: Origin, setting: &Setting) {
        if setting.kind.is_address() {
            self.values.entry(setting.name).or_default().insert(origin, NOT_UNDERSTOOD.into());
        }
    }

    pub(crate) fn remove(&mut self, origin: Origin, setting: &Setting) {
        self.values.entry(setting.name).or_default().remove(&origin);
    }

    /// The vendors' settings that this process's variables set. A secret's value is left empty.
    pub fn vendor_environment(&self) -> HashMap<String, String> {
        let given = keys::ALL.iter().filter(|it| it.is_for_vendor()).filter_map(|setting| {
            let value = self.given_by(Origin::Environment, setting)?;
            let shown = if setting.kind == Kind::Secret { "" } else { value };
            Some((setting.name.into(), shown.into()))
        });
        given.collect()
    }

    /// Puts another process's [`Self::vendor_environment`] in place of this one's, for showing.
    pub fn show_environment_of(&mut self, other: &HashMap<String, String>) {
        for setting in keys::ALL.iter().filter(|it| it.is_for_vendor()) {
            let by_origin = self.values.entry(setting.name).or_default();
            match other.get(setting.name) {
                Some(value) => by_origin.insert(Origin::Environment, value.clone()),
                None => by_origin.remove(&Origin::Environment),
            };
        }
    }

    /// The values that came from these origins, for a request. No secret is among them.
    pub fn to_wire(&self, origins: impl RangeBounds<Origin>) -> HashMap<String, String> {
        let mut these = self.clone();
        for by_origin in these.values.values_mut() {
            by_origin.retain(|origin, _| origins.contains(origin));
        }
        let shared = keys::ALL.iter().filter(|setting| !setting.is_private());
        shared
            .map(|setting| (setting.name, these.chosen(setting)))
            .filter(|(_, (_, origin))| *origin != Origin::Default)
            .map(|(name, (value, _))| (name.into(), value.into()))
            .collect()
    }

    /// Adds the values of a request. One that this release does not know or cannot read is left out.
    pub fn add_wire<'a>(
        &mut self,
        origin: Origin,
        values: impl IntoIterator<Item = (&'a String, &'a String)>,
    ) {
        for (name, value) in values {
            let added = keys::find(name).and_then(|found| match found.is_private() {
                true => Err(Error::WrongPlace(belongs_elsewhere(found))),
                false => self.put(origin, found, value),
            });
            if let Err(error) = added {
                self.problems.push(error.to_string());
            }
        }
    }

    fn up_to(&self, setting: &Setting, last: Origin) -> (&str, Origin) {
        let found = self.values.get(setting.name).and_then(|it| it.range(..=last).next_back());
        found.map_or((setting.default, Origin::Default), |(origin, value)| (value, *origin))
    }

    /// A voice or model was chosen for one provider, and means nothing to another.
    fn provider_changed_above(&self, origin: Origin) -> bool {
        let then = self.up_to(&keys::PROVIDER.setting, origin);
        let now = self.up_to(&keys::PROVIDER.setting, Origin::Argument);
        // People keep the provider in their shell's profile and the voice in a file.
        let chosen_together = then.1 == Origin::Default && now.1 == Origin::Environment;
        // A variable is tied to no stored provider, and a vendor that lacks the voice has a default.
        let is_untied = origin == Origin::Environment
            && then.1 != Origin::Environment
            && self.vendor(Origin::Argument).is_some();
        !then.0.eq_ignore_ascii_case(now.0) && !chosen_together && !is_untied
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::keys::{PROVIDER, RATE, SYNTH_TOKEN, VOICE};

    #[test]
    fn a_later_origin_wins_whatever_the_order_of_loading() {
        let mut settings = Settings::default();
        assert_eq!(settings.get(&RATE), 100);
        settings.put(Origin::Environment, &RATE.setting, "120").unwrap();
        settings.put(Origin::Repo, &RATE.setting, "80").unwrap();
        assert_eq!(settings.lookup(&RATE.setting), ("120", Origin::Environment));
    }

    #[test]
    fn a_voice_does_not_follow_to_another_provider() {
        let mut settings = Settings::default();
        settings.put(Origin::User, &VOICE.setting, "john").unwrap();
        settings.put(Origin::Repo, &PROVIDER.setting, "local").unwrap();
        assert_eq!(settings.get(&VOICE).as_deref(), Some("john"));
        settings.put(Origin::Argument, &PROVIDER.setting, "espeak").unwrap();
        assert_eq!(settings.get(&VOICE), None);
    }

    #[test]
    fn secrets_stay_off_the_wire() {
        let mut settings = Settings::default();
        settings.put(Origin::User, &SYNTH_TOKEN.setting, "made-up").unwrap();
        settings.put(Origin::User, &RATE.setting, "90").unwrap();
        assert_eq!(settings.to_wire(..), HashMap::from([("rate".into(), "90".into())]));
    }

    #[test]
    fn the_shells_model_goes_to_any_vendor_but_for_another_named_there() {
        let model = |in_shell, typed| {
            let mut settings = Settings::default();
            settings.put(Origin::Environment, &keys::MODEL.setting, "flash").unwrap();
            settings.put(Origin::Environment, &PROVIDER.setting, in_shell).unwrap();
            settings.put(Origin::Argument, &PROVIDER.setting, typed).unwrap();
            settings.get(&keys::MODEL)
        };
        assert_eq!(model("", "elevenlabs").as_deref(), Some("flash"));
        assert_eq!(
            [model("openai", "elevenlabs"), model("", "espeak"), model("", "")],
            [None, None, None]
        );
    }
}
