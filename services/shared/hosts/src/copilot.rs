//! GitHub Copilot CLI. Its hooks cannot tell whether a dialog will open, so its events come through an extension.

mod dialogs;
mod hooks;
mod launch;

use std::path::{Path, PathBuf};

use semver::Version;
use serde_json::{Value, json};

use crate::install::json::{self, Entry, Slot};
use crate::install::{
    HARMLESS_TOOLS, HOOK_JS, Host, HostFile, Part, Target, folder_from, is_our_program,
};
use crate::version::Versions;
use crate::{Abilities, Agent};

const HOME: &str = "COPILOT_HOME";
const USUAL_FOLDER: &str = ".copilot";
const SETTINGS: &str = "settings.json";
/// The one experimental feature that Vox needs.
const FEATURE: &str = "EXTENSIONS";

pub(crate) struct Copilot;

impl Host for Copilot {
    fn name(&self) -> &'static str {
        "copilot"
    }

    fn title(&self) -> &'static str {
        "Copilot CLI"
    }

    fn folder(&self, home: &Path) -> PathBuf {
        folder_from(HOME, home.join(USUAL_FOLDER))
    }

    fn files(&self, target: &Target) -> Vec<HostFile> {
        let file = |name: &str, part| HostFile { path: target.folder.join(name), part };
        // Node would take a `.js` for CommonJS if a `package.json` above it said so.
        let shim = shim().replace("./vox/hook.js", "./hook.mjs");
        let is_ours = |server: &Value| server["command"].as_str().is_some_and(is_our_program);
        let server = Entry {
            within: vec!["mcpServers"],
            slot: Slot::Key("mic", is_ours),
            value: server(&target.program),
        };
        let feature = Entry {
            within: vec!["enabledFeatureFlags"],
            slot: Slot::Switch(FEATURE),
            value: true.into(),
        };
        vec![
            file("extensions/vox/hook.mjs", Part::Marked(crate::running(&target.program, HOOK_JS))),
            file("extensions/vox/extension.mjs", Part::Marked(shim)),
            file("mcp-config.json", Part::Json(vec![server])),
            file(SETTINGS, Part::Commented(vec![feature])),
        ]
    }

    fn next_step(&self) -> &'static str {
        "Restart it. In each repo where Vox is on, it asks whether to allow \"user:vox\". Choose to always allow it."
    }

    fn switched_off(&self, target: &Target) -> Option<String> {
        let settings = json::peek(&target.folder.join(SETTINGS));
        let extensions = &settings["extensions"];
        let is_listed = extensions["disabledExtensions"]
            .as_array()
            .is_some_and(|names| names.contains(&json!("user:vox")));
        (is_listed || extensions["mode"] == "disabled").then(|| {
            "Vox's extension is switched off in Copilot CLI. Switch it on there with /extensions.".into()
        })
    }
}

impl Agent for Copilot {
    fn abilities(&self) -> Abilities {
        Abilities::ALL
    }

    fn versions(&self) -> Versions {
        // No earlier one has been tried, and its extensions are still changing.
        Versions { oldest: Version::new(1, 0, 102), end: None }
    }

    /// Where there is no keychain.
    fn login_file(&self) -> &'static str {
        ".copilot/config.json"
    }
}

fn shim() -> String {
    include_str!("../../../../plugin/shims/copilot.js")
        .replace("HARMLESS_TOOLS = []", &format!("HARMLESS_TOOLS = {}", json!(HARMLESS_TOOLS)))
}

fn server(program: &str) -> Value {
    json!({ "type": "local", "command": program, "args": ["mcp"] })
}
