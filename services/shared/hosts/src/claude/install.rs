//! Claude Code takes the plugin from a marketplace in the Vox home, and runs it from there.

use std::path::PathBuf;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::plugin;
use crate::install::json::{self, Entry, Slot};
use crate::install::{HARMLESS_TOOLS, HostFile, Part, Target, receipt};

const MARKETPLACE: &str = "vox-local";
pub(crate) const PLUGIN: &str = "vox@vox-local";
const SETTINGS: &str = "settings.json";
/// Of a folder, in bytes, on every usual file system.
const LONGEST_NAME: usize = 255;

pub(crate) fn files(target: &Target) -> Vec<HostFile> {
    let in_folder = |name: &str, part| HostFile { path: target.folder.join(name), part };
    let noted = |within, key| Part::HostsNote(named_entry(within, key, Value::Null));
    let mut files = marketplace_files(target);
    files.extend([
        in_folder(SETTINGS, Part::Json(settings(target))),
        in_folder("plugins/known_marketplaces.json", noted(vec![], MARKETPLACE)),
        in_folder("plugins/installed_plugins.json", noted(vec!["plugins"], PLUGIN)),
    ]);
    files
}

pub(crate) fn own_folders(target: &Target) -> Vec<PathBuf> {
    vec![marketplace(target), target.folder.join("plugins/cache").join(MARKETPLACE)]
}

pub(crate) fn switched_off(target: &Target) -> Option<String> {
    let is_off = json::peek(&target.folder.join(SETTINGS))["enabledPlugins"][PLUGIN] == false;
    is_off.then(|| {
        format!("Vox is switched off in Claude Code. `claude plugin enable {PLUGIN}` turns it on.")
    })
}

/// One for each of the user's Claude folders, so that uninstalling from one leaves the others working.
fn marketplace(target: &Target) -> PathBuf {
    let is_gap = |c| std::path::is_separator(c) || cfg!(windows) && ":?".contains(c);
    let mut name = target.folder.to_string_lossy().trim_matches(is_gap).replace(is_gap, "-");
    if name.len() > LONGEST_NAME {
        name = hex::encode(Sha256::digest(&name));
    }
    target.vox_home.join(receipt::FOLDER).join(name)
}

fn marketplace_files(target: &Target) -> Vec<HostFile> {
    let root = marketplace(target);
    let listing = json!({
        "name": MARKETPLACE,
        "owner": { "name": "Vox" },
        "description": "Kept up to date by `vox install`",
        "plugins": [{ "name": "vox", "source": "./plugin" }],
    });
    let mut files = vec![(root.join(".claude-plugin/marketplace.json"), format!("{listing:#}\n"))];
    files.extend(plugin::FILES.iter().map(|(path, text)| {
        (root.join("plugin").join(path), crate::running(&target.program, text))
    }));
    // The host offers whatever is in this folder, so an older release's commands have to go.
    for found in std::fs::read_dir(root.join("plugin/commands")).into_iter().flatten().flatten() {
        if !files.iter().any(|(path, _)| *path == found.path()) {
            files.push((found.path(), String::new()));
        }
    }
    files.into_iter().map(|(path, text)| HostFile { path, part: Part::Own(text) }).collect()
}

fn settings(target: &Target) -> Vec<Entry> {
    let path = marketplace(target);
    let source = json!({ "source": { "source": "directory", "path": path.to_string_lossy() } });
    let mut entries = vec![
        named_entry(vec!["extraKnownMarketplaces"], MARKETPLACE, source),
        named_entry(vec!["enabledPlugins"], PLUGIN, switched_off(target).is_none().into()),
    ];
    entries.extend(HARMLESS_TOOLS.map(|tool| Entry {
        within: vec!["permissions", "allow"],
        slot: Slot::Rule,
        value: format!("mcp__plugin_vox_mic__{tool}").into(),
    }));
    entries
}

/// An entry whose key alone shows that it is ours.
fn named_entry(within: Vec<&'static str>, key: &'static str, value: Value) -> Entry {
    Entry { within, slot: Slot::Key(key, |_| true), value }
}
