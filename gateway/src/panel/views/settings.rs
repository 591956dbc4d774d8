//! The registry, with what the page needs to draw a control for each setting.

use serde_json::{Value, json};
use vox_runtime::Fault;
use vox_settings::{Kind, Repo, keys};

use crate::clients::Clients;
use crate::ops::config;

/// As they are for every project and, if the panel was started in a repo, as they are there.
pub(in crate::panel) async fn settings(clients: Clients) -> Result<Value, Fault> {
    let daemon = config::daemon_environment(&clients).await;
    let project = clients.repo().map(Repo::project);
    let in_project = project.as_ref().map(|_| config::all(&clients, &daemon));
    let everywhere = config::all(&clients.workspace.clone().outside_any_repo(), &daemon);
    let settings = keys::ALL.iter().enumerate().map(|(at, setting)| {
        let mut shown = json!(everywhere[at]);
        shown["control"] = control(setting.kind);
        shown["project"] = json!(in_project.as_ref().map(|entries| {
            let entry = &entries[at];
            json!({ "value": entry.value, "is_set": entry.is_set, "origin": entry.origin })
        }));
        shown
    });
    let problems = [clients.settings.all_problems(), clients.store.key_problems()].concat();
    Ok(json!({
        "project": project, "root": root(&clients),
        "settings": Vec::from_iter(settings), "problems": problems,
    }))
}

/// What tells the panel's repo from another of the same name.
pub(in crate::panel) fn root(clients: &Clients) -> Option<String> {
    clients.repo().map(|repo| repo.root().to_string_lossy().into_owned())
}

fn control(kind: Kind) -> Value {
    match kind {
        Kind::Secret => json!({ "type": "secret" }),
        Kind::YesNo => json!({ "type": "switch" }),
        Kind::Choice(words) => json!({ "type": "choice", "words": words }),
        Kind::Number(least, most) => json!({ "type": "number", "least": least, "most": most }),
        _ => json!({ "type": "text" }),
    }
}
