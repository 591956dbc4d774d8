//! The registry, with what the page needs to draw a control for each setting.

use serde_json::{Value, json};
use vox_settings::{Kind, Repo, keys};

use crate::ops::Vox;

/// As they are for every project and, if the panel was started in a repo, as they are there.
pub(in crate::panel) fn settings(vox: &Vox) -> Value {
    let project = vox.store.repo.as_ref().map(Repo::project);
    let in_project = project.as_ref().map(|_| vox.all_settings());
    let everywhere = vox.clone().outside_any_repo().all_settings();
    let settings = keys::ALL.iter().enumerate().map(|(at, setting)| {
        let mut shown = json!(everywhere[at]);
        shown["control"] = control(setting.kind);
        shown["project"] = json!(in_project.as_ref().map(|entries| {
            let entry = &entries[at];
            json!({ "value": entry.value, "is_set": entry.is_set, "origin": entry.origin })
        }));
        shown
    });
    let problems = [vox.settings.problems(), &vox.store.key_problems()].concat();
    json!({ "project": project, "settings": Vec::from_iter(settings), "problems": problems })
}

fn control(kind: Kind) -> Value {
    match kind {
        Kind::Text | Kind::Hours => json!({ "type": "text" }),
        Kind::Secret => json!({ "type": "secret" }),
        Kind::YesNo => json!({ "type": "switch" }),
        Kind::Choice(words) => json!({ "type": "choice", "words": words }),
        Kind::Number(least, most) => json!({ "type": "number", "least": least, "most": most }),
    }
}
