//! The everyday choices: notices, vibe, provider, model and voice.
//!
//! From an agent session they last for that session. From the shell they are stored.

use serde::Serialize;
use vox_runtime::Fault;
use vox_settings::{Origin, Setting, keys};

use super::status::destination_notice;
use super::{config, hush, library};
use crate::agent_session::AgentSession;
use crate::clients::Clients;
use crate::workspace::Workspace;

const FEATURED: usize = 6;

/// What there is to choose from.
#[derive(Serialize)]
pub(crate) struct Menu {
    pub(crate) provider: String,
    pub(crate) current: Option<String>,
    pub(crate) available: Vec<String>,
    /// The first few, each with a word about it.
    pub(crate) featured: Vec<String>,
}

#[derive(Serialize)]
pub(crate) struct Vibe {
    pub(crate) vibe: Option<String>,
    vibe_tags: Option<String>,
    pub(crate) vibe_mode: String,
}

/// An empty value forgets a choice. Nothing is changed unless every value is good.
///
/// It returns what the user should know of the choice.
pub(crate) async fn set(
    clients: &mut Clients,
    session: Option<&mut AgentSession>,
    changes: &[(&'static Setting, &str)],
) -> Result<Vec<String>, Fault> {
    for (setting, typed) in changes {
        if let Some(value) = setting.normalize(typed)? {
            config::check_name(clients, setting, &value).await?;
        }
    }
    let mut notes = Vec::new();
    if let Some(session) = session {
        let settings =
            changes.iter().map(|(setting, typed)| (setting.name.into(), (*typed).into()));
        session.choose(clients, settings.collect()).await?;
        let is_quieter = |setting: &Setting| {
            [keys::SPEAK.setting.name, keys::NOTIFY.setting.name].contains(&setting.name)
                && clients.value(setting) == "n"
        };
        if changes.iter().any(|(setting, _)| is_quieter(setting)) {
            // The choice stands even if the speakers cannot be reached.
            let _ = hush::hush(clients, Some(session)).await;
        }
        let overridden = changes.iter().filter(|(setting, typed)| {
            !typed.is_empty() && clients.settings.lookup(setting).1 > Origin::Session
        });
        let variables = overridden.filter_map(|(setting, _)| setting.variable);
        notes.extend(variables.map(|variable| format!("{variable} overrides it here.")));
    } else {
        for (setting, typed) in changes {
            notes.extend(config::change(clients, setting.name, typed, None).await?.note);
        }
        clients.settings = clients.store.load();
    }
    Ok(notes)
}

/// A running commentary in chimes would say nothing, so it turns the voice on.
pub(crate) async fn set_notify(
    clients: &mut Clients,
    session: Option<&mut AgentSession>,
    level: &str,
) -> Result<Vec<String>, Fault> {
    let is_continuous = keys::NOTIFY.setting.normalize(level)?.as_deref() == Some("c");
    let changes = [(&keys::NOTIFY.setting, level), (&keys::SPEAK.setting, "y")];
    set(clients, session, &changes[..if is_continuous { 2 } else { 1 }]).await
}

/// A new mood replaces the old one's tags, and `auto` or `off` alone starts afresh.
pub(crate) async fn set_vibe(
    clients: &mut Clients,
    session: Option<&mut AgentSession>,
    mood: Option<&str>,
    tags: Option<&str>,
    mode: Option<&str>,
) -> Result<Vec<String>, Fault> {
    let [mood, tags] =
        [mood, tags].map(|words| words.map(|it| clients.settings.redactor.redact(it).into_owned()));
    let (mood, tags) = (mood.as_deref(), tags.as_deref());
    let afresh = mode.is_some_and(|mode| !mode.eq_ignore_ascii_case("manual")).then_some("");
    let changes = [
        (&keys::VIBE.setting, mood.or(afresh)),
        (&keys::VIBE_TAGS.setting, tags.or(mood.map(|_| "")).or(afresh)),
        (&keys::VIBE_MODE.setting, mode),
    ];
    // Outside a repo there is no mood stored, so none to clear.
    let can_clear = session.is_some() || clients.repo().is_some();
    let given = changes.into_iter().filter_map(|(setting, typed)| Some((setting, typed?)));
    let changes = Vec::from_iter(given.filter(|(_, typed)| can_clear || !typed.is_empty()));
    set(clients, session, &changes).await
}

pub(crate) fn vibe(workspace: &Workspace) -> Vibe {
    Vibe {
        vibe: workspace.settings.get(&keys::VIBE),
        vibe_tags: workspace.settings.get(&keys::VIBE_TAGS),
        vibe_mode: workspace.value(&keys::VIBE_MODE.setting),
    }
}

/// The model and voice of the provider before mean nothing to a new one.
pub(crate) async fn set_provider(
    clients: &mut Clients,
    session: Option<&mut AgentSession>,
    name: &str,
) -> Result<Vec<String>, Fault> {
    let name = name.trim().to_lowercase();
    let changes = [
        (&keys::PROVIDER.setting, name.as_str()),
        (&keys::MODEL.setting, ""),
        (&keys::VOICE.setting, ""),
    ];
    let is_new = clients.settings.get(&keys::PROVIDER) != name;
    let mut notes = set(clients, session, &changes[..if is_new { 3 } else { 1 }]).await?;
    let providers = library::providers(clients).await?;
    notes.extend(destination_notice(&name, &providers));
    let chosen = providers.into_iter().filter(|it| it.name == name);
    notes.extend(chosen.filter_map(|it| Some(it.failure?.message)));
    Ok(notes)
}

pub(crate) async fn provider_menu(clients: &Clients) -> Result<Menu, Fault> {
    let providers = library::providers(clients).await?;
    let provider = clients.settings.get(&keys::PROVIDER);
    let ready = providers.iter().filter(|it| it.failure.is_none());
    Ok(Menu {
        current: Some(provider.clone()),
        provider,
        featured: ready.map(|it| it.name.clone()).collect(),
        available: providers.into_iter().map(|it| it.name).collect(),
    })
}

pub(crate) async fn model_menu(clients: &Clients) -> Result<Menu, Fault> {
    let listed = library::voices(clients, &clients.settings.get(&keys::PROVIDER)).await?;
    Ok(Menu {
        provider: listed.provider,
        current: clients.settings.get(&keys::MODEL).or_else(|| listed.models.first().cloned()),
        featured: listed.models.iter().take(FEATURED).cloned().collect(),
        available: listed.models,
    })
}

pub(crate) async fn voice_menu(clients: &Clients) -> Result<Menu, Fault> {
    let listed = library::voices(clients, &clients.settings.get(&keys::PROVIDER)).await?;
    let described =
        listed.voices.iter().take(FEATURED).map(|voice| match voice.description.as_str() {
            "" => voice.name.clone(),
            description => format!("{}: {description}", voice.name),
        });
    let first = || Some(listed.voices.first()?.name.clone());
    Ok(Menu {
        provider: listed.provider,
        current: clients.settings.get(&keys::VOICE).or_else(first),
        featured: described.collect(),
        available: listed.voices.into_iter().map(|voice| voice.name).collect(),
    })
}
