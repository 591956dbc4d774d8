//! Claude Desktop. It has no hooks, and only gets the `mic` server.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::install::json::{self, Entry, Slot};
use crate::install::{Host, HostFile, Part, Target, config_folder, folder_from, is_our_program};

const CONFIG: &str = "claude_desktop_config.json";

pub(crate) struct Desktop;

impl Host for Desktop {
    fn name(&self) -> &'static str {
        "desktop"
    }

    fn title(&self) -> &'static str {
        "Claude Desktop"
    }

    fn folder(&self, home: &Path) -> PathBuf {
        match std::env::consts::OS {
            "macos" => home.join("Library/Application Support/Claude"),
            "windows" => folder_from("APPDATA", home.join(r"AppData\Roaming")).join("Claude"),
            _ => config_folder(home).join("Claude"),
        }
    }

    fn files(&self, target: &Target) -> Vec<HostFile> {
        let mut value = json!({ "command": target.program, "args": ["mcp"] });
        if !target.variables.is_empty() {
            value["env"] = json!(target.variables);
        }
        let is_ours = |server: &Value| server["command"].as_str().is_some_and(is_our_program);
        let server = Entry { within: vec!["mcpServers"], slot: Slot::Key("mic", is_ours), value };
        vec![HostFile { path: target.folder.join(CONFIG), part: Part::Json(vec![server]) }]
    }

    fn next_step(&self) -> &'static str {
        "Restart it. It has no hooks, so it speaks only when asked to."
    }

    fn leftovers(&self, target: &Target) -> Vec<String> {
        let path = target.folder.join(CONFIG);
        let is_there = json::peek(&path)["mcpServers"]["vox"].is_object();
        let advice =
            format!("{} still starts punt-vox's server. Remove mcpServers.vox.", path.display());
        is_there.then_some(advice).into_iter().collect()
    }
}
