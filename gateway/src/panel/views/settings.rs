//! The registry, with what the page needs to draw a control for each setting.

use serde_json::{Value, json};
use vox_runtime::Fault;
use vox_settings::{Kind, Repo, keys};

use crate::ops::Vox;

/// As they are for every project and, if the panel was started in a repo, as they are there.
pub(in crate::panel) async fn settings(vox: Vox) -> Result<Value, Fault> {
    let daemon = vox.daemon_environment().await;
    let project = vox.store.repo.as_ref().map(Repo::project);
    let in_project = project.as_ref().map(|_| vox.all_settings(&daemon));
    let everywhere = vox.clone().outside_any_repo().all_settings(&daemon);
    let settings = keys::ALL.iter().enumerate().map(|(at, setting)| {
        let mut shown = json!(everywhere[at]);
        shown["control"] = control(setting.kind);
        shown["project"] = json!(in_project.as_ref().map(|entries| {
            let entry = &entries[at];
            json!({ "value": entry.value, "is_set": entry.is_set, "origin": entry.origin })
        }));
        shown
    });
    let problems = [vox.settings.all_problems(), vox.store.key_problems()].concat();
    Ok(json!({
        "project": project, "root": root(&vox),
        "settings": Vec::from_iter(settings), "problems": problems,
    }))
}

/// What tells the panel's repo from another of the same name.
pub(in crate::panel) fn root(vox: &Vox) -> Option<String> {
    vox.store.repo.as_ref().map(|repo| repo.root().to_string_lossy().into_owned())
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
