//! The hosts that Vox can be installed in, a row each.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use vox_runtime::{Fault, Reason};

use super::json::{Entry, Slot};
use super::piece::{Part, Piece};
use super::{bundle, claude, codex, leftovers};

/// These change only how a session sounds. `enablement` writes in the repo and `talk` opens the
/// microphone, so they ask.
pub(super) const HARMLESS_TOOLS: [&str; 8] =
    ["unmute", "vibe", "notify", "speak", "model", "provider", "voice", "status"];
pub(super) const DESKTOP_CONFIG: &str = "claude_desktop_config.json";

pub(super) struct Host {
    /// What `--host` takes.
    pub(super) name: &'static str,
    pub(super) title: &'static str,
    /// It is present if this is on PATH, or if its folder is there.
    pub(super) program: Option<&'static str>,
    /// Its own folder, given the user's home.
    pub(super) folder: fn(&Path) -> PathBuf,
    pub(super) pieces: fn(&Site) -> Vec<Piece>,
    /// Folders that hold nothing but what is ours. Open sessions need them, so only a purge removes them.
    pub(super) own_folders: fn(&Site) -> Vec<PathBuf>,
    /// What punt-vox has left that gets in the way, a sentence each.
    pub(super) leftovers: fn(&Site) -> Vec<String>,
    /// If the user has switched Vox off there, a sentence that says so. An install leaves it off.
    pub(super) switched_off: fn(&Site) -> Option<String>,
    /// What the user has to do after an install.
    pub(super) next_step: &'static str,
}

/// One host on this machine.
pub(super) struct Site {
    pub(super) folder: PathBuf,
    /// The full path of `vox`.
    pub(super) program: String,
    pub(super) vox_home: PathBuf,
    pub(super) repo: Option<PathBuf>,
    /// For a host that starts the server outside any shell of the user's.
    pub(super) variables: BTreeMap<&'static str, String>,
}

pub(super) static HOSTS: &[Host] = &[
    Host {
        name: "claude",
        title: "Claude Code",
        program: Some("claude"),
        folder: |home| folder_from("CLAUDE_CONFIG_DIR", home.join(".claude")),
        pieces: claude::pieces,
        own_folders: claude::own_folders,
        leftovers: leftovers::in_claude,
        switched_off: claude::switched_off,
        next_step: "Start a new session.",
    },
    Host {
        name: "codex",
        title: "Codex",
        program: Some("codex"),
        folder: |home| folder_from("CODEX_HOME", home.join(".codex")),
        pieces: codex::pieces,
        own_folders: none,
        leftovers: none,
        switched_off: |_| None,
        next_step: "Start `codex` and trust the new hooks when it asks. Until then it skips them without a word.",
    },
    Host {
        name: "opencode",
        title: "opencode",
        program: Some("opencode"),
        folder: |home| config_folder(home).join("opencode"),
        pieces: |site| shim(site, "plugins", bundle::OPENCODE_SHIM),
        own_folders: none,
        leftovers: none,
        switched_off: |_| None,
        next_step: "Restart it.",
    },
    Host {
        name: "pi",
        title: "pi",
        program: Some("pi"),
        folder: |home| folder_from("PI_CODING_AGENT_DIR", home.join(".pi/agent")),
        pieces: |site| shim(site, "extensions", bundle::PI_SHIM),
        own_folders: none,
        leftovers: none,
        switched_off: |_| None,
        next_step: "Restart it, or type /reload.",
    },
    Host {
        name: "desktop",
        title: "Claude Desktop",
        program: None,
        folder: |home| match env::consts::OS {
            "macos" => home.join("Library/Application Support/Claude"),
            _ => config_folder(home).join("Claude"),
        },
        pieces: desktop,
        own_folders: none,
        leftovers: leftovers::in_desktop,
        switched_off: |_| None,
        next_step: "Restart it. It has no hooks, so it speaks only when asked to.",
    },
];

pub(super) fn named(name: &str) -> Result<&'static Host, Fault> {
    HOSTS.iter().find(|host| host.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
        let names: Vec<&str> = HOSTS.iter().map(|host| host.name).collect();
        Reason::UnknownHost
            .because(format!("There is no host {name:?}. Choose from {}.", names.join(", ")))
    })
}

/// Whether `vox install` would have written this, wherever `vox` was then.
pub(super) fn is_our_program(program: &str) -> bool {
    program.starts_with('/') && program.ends_with("/vox")
}

fn none<T>(_: &Site) -> Vec<T> {
    Vec::new()
}

fn folder_from(variable: &str, usual: PathBuf) -> PathBuf {
    env::var_os(variable).and_then(|path| std::path::absolute(path).ok()).unwrap_or(usual)
}

fn config_folder(home: &Path) -> PathBuf {
    folder_from("XDG_CONFIG_HOME", home.join(".config"))
}

/// The host loads whatever is in `folder`, and the shim registers the server, so no settings change.
fn shim(site: &Site, folder: &str, text: &str) -> Vec<Piece> {
    let piece = |(name, text)| Piece {
        path: site.folder.join(folder).join::<&str>(name),
        part: Part::Marked(vox_agents::running(&site.program, text)),
    };
    [("vox/hook.js", bundle::SHIMS_HOOK), ("vox.js", text)].map(piece).into()
}

fn desktop(site: &Site) -> Vec<Piece> {
    let mut value = json!({ "command": site.program, "args": ["mcp"] });
    if !site.variables.is_empty() {
        value["env"] = json!(site.variables);
    }
    let is_ours = |server: &Value| server["command"].as_str().is_some_and(is_our_program);
    let server = Entry { within: vec!["mcpServers"], slot: Slot::Key("mic", is_ours), value };
    vec![Piece { path: site.folder.join(DESKTOP_CONFIG), part: Part::Json(vec![server]) }]
}
