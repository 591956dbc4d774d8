//! Gemini CLI. Nothing can answer its dialogs or give it a prompt but its keyboard.

mod follower;
mod hooks;
mod launch;
mod process;
mod transcript;

use std::path::{Path, PathBuf};

use semver::Version;
use serde_json::{Value, json};

use crate::install::{HARMLESS_TOOLS, Host, HostFile, Part, Target, entries, folder_from, json};
use crate::version::Versions;
use crate::{Abilities, Agent, Dialogs};

/// PreCompress is not among them, as it comes before every request to the model.
const EVENTS: [&str; 6] =
    ["SessionStart", "BeforeAgent", "Notification", "AfterTool", "AfterAgent", "SessionEnd"];
/// It names the folder that holds `.gemini`.
const HOME_VARIABLE: &str = "GEMINI_CLI_HOME";

pub(crate) struct Gemini;

impl Host for Gemini {
    fn name(&self) -> &'static str {
        "gemini"
    }

    fn title(&self) -> &'static str {
        "Gemini CLI"
    }

    fn folder(&self, home: &Path) -> PathBuf {
        folder_from(HOME_VARIABLE, home.into()).join(".gemini")
    }

    fn files(&self, target: &Target) -> Vec<HostFile> {
        let mut ours = entries::hooks(&EVENTS, hook(&target.program, ""), is_our_hook);
        ours.push(entries::mic_server(&target.program));
        // With the lowest priority, any rule of the user's comes first.
        let rules = HARMLESS_TOOLS.map(|tool| {
            format!("\n[[rule]]\nmcpName = \"mic\"\ntoolName = \"{tool}\"\ndecision = \"allow\"\npriority = 0\n")
        });
        let policy = format!(
            "# Written by `vox install`, and removed by `vox uninstall`.\n{}",
            rules.concat()
        );
        vec![
            HostFile { path: target.folder.join("policies/vox.toml"), part: Part::Marked(policy) },
            HostFile { path: target.folder.join("settings.json"), part: Part::Commented(ours) },
        ]
    }

    fn next_step(&self) -> &'static str {
        "Restart it. Vox works only in the folders that you have told it to trust."
    }

    fn switched_off(&self, target: &Target) -> Option<String> {
        let path = target.folder.join("settings.json");
        let config = &json::peek(&path)["hooksConfig"];
        let is_named = config["disabled"].as_array().is_some_and(|it| it.contains(&"vox".into()));
        (is_named || config["enabled"] == false)
            .then(|| format!("`hooksConfig` in {} has Vox's hooks switched off.", path.display()))
    }
}

impl Agent for Gemini {
    fn abilities(&self) -> Abilities {
        Abilities { permissions: Dialogs::Announced, choices: Dialogs::Announced, ..Abilities::ALL }
    }

    fn versions(&self) -> Versions {
        // No earlier one has been tried.
        Versions { oldest: Version::new(0, 72, 0), end: None }
    }

    fn login_file(&self) -> &'static str {
        ".gemini/oauth_creds.json"
    }
}

/// It shows the name while the hook runs.
fn hook(program: &str, flags: &str) -> Value {
    let command = entries::command(program, &format!(" hook --host gemini{flags}"), cfg!(windows));
    json!({ "type": "command", "name": "vox", "command": command })
}

fn is_our_hook(hook: &Value) -> bool {
    entries::runs(hook, " hook --host gemini")
}
