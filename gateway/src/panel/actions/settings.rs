//! Changing a setting, and listing what one can be.

use serde_json::{Value, json};
use vox_proto::synth::Voicing;
use vox_runtime::{Fault, Reason};
use vox_settings::{Kind, Origin, Place, Setting, keys};

use crate::clients::Clients;
use crate::ops::{choices, config, library};
use crate::panel::views;

/// The page may still show the repo of a panel that has since been started in another.
pub(super) fn scoped(clients: Clients, root: Option<String>) -> Result<Clients, Fault> {
    match root {
        None => Ok(Clients::new(clients.workspace.outside_any_repo())),
        Some(_) if root == views::root(&clients) => Ok(clients),
        Some(root) => Err(Reason::BadRequest
            .because(format!("The panel no longer runs in {root}, so nothing was changed."))),
    }
}

/// An empty value unsets. Returns what the user should know, and what else it has changed.
pub(super) async fn set(mut clients: Clients, name: &str, typed: &str) -> Result<Value, Fault> {
    let setting = keys::find(name)?;
    let typed = if setting.kind == Kind::Secret { setting.pasted_key(typed)? } else { typed };
    let before = config::all(&clients, &None);
    let notes = store(&mut clients, setting, typed).await?;
    clients.settings = clients.store.load();
    let after = config::all(&clients, &None).into_iter().zip(before);
    let others = after.filter(|(now, was)| now.name != setting.name && now.value != was.value);
    let also = others.map(|(now, _)| json!({ "name": now.name, "value": now.value }));
    Ok(json!({ "notes": notes, "also": Vec::from_iter(also) }))
}

async fn store(
    clients: &mut Clients,
    setting: &Setting,
    typed: &str,
) -> Result<Vec<String>, Fault> {
    let (is_given, place) = (!typed.trim().is_empty(), clients.repo().map(|_| Place::Repo));
    match setting.name {
        "provider" if is_given => return choices::set_provider(clients, None, typed).await,
        "notify" if is_given => return choices::set_notify(clients, None, typed).await,
        "vibe" => return choices::set_vibe(clients, None, Some(typed), None, None).await,
        _ => {}
    }
    let provider = clients.settings.get(&keys::PROVIDER);
    let is_inherited = clients.settings.lookup(&keys::PROVIDER.setting).1 < Origin::Repo;
    let mut notes = Vec::from_iter(config::change(clients, setting.name, typed, place).await?.note);
    match setting.name {
        // Or else a change for every project would send this one's voice to another provider.
        "voice" | "model" if is_given && place.is_some() && is_inherited => {
            clients.store.save(Place::Repo, &keys::PROVIDER.setting, &provider)?;
            let (project, name) = (clients.project(), setting.name);
            notes.push(format!(
                "{project} now keeps the provider {provider}, whose {name} this is."
            ));
        }
        "provider" if clients.store.load().get(&keys::PROVIDER) != provider => {
            for name in ["model", "voice"] {
                config::change(clients, name, "", place).await?;
            }
        }
        _ => {}
    }
    Ok(notes)
}

/// With the megabytes that each voice has yet to fetch, and why the provider refuses, if it does.
pub(super) async fn voices(clients: &Clients, provider: String) -> Result<Value, Fault> {
    let listed = library::voices(clients, &provider).await?;
    let is_vendor = keys::vendors().any(|vendor| vendor == provider);
    let models = if provider == "local" { library::models(clients).await? } else { Vec::new() };
    let voices = listed.voices.iter().map(|voice| {
        // One model may hold many voices, whose descriptions begin with its name.
        let about = voice.description.to_lowercase();
        let model = models.iter().find(|it| it.name == voice.name || about.starts_with(&it.name));
        let download = model.filter(|it| !it.installed).map(|it| it.size_bytes.div_ceil(1_000_000));
        json!({ "name": voice.name, "about": voice.description, "download_mb": download })
    });
    let voices = Vec::from_iter(voices);
    let trial = is_vendor.then(|| Voicing { provider, ..Voicing::default() });
    let refusal = match trial {
        Some(trial) => library::synth_status(clients, Some(trial)).await?.failure,
        None => None,
    };
    Ok(
        json!({ "voices": voices, "models": listed.models, "problem": refusal.map(|it| it.message) }),
    )
}
