//! Qwen Code. Its hooks tell of turns, and its "dual output" files tell of dialogs and take answers.

mod follower;
mod hooks;
mod launch;

use std::path::{Path, PathBuf};

use semver::Version;
use serde_json::{Value, json};

use crate::hooks::follower::SideFiles;
use crate::install::json::{self, Entry, Slot};
use crate::install::{HARMLESS_TOOLS, Host, HostFile, Part, Target, entries, folder_from};
use crate::version::Versions;
use crate::{Abilities, Agent, Dialogs};

/// PermissionRequest is not among them, as it comes before other hooks have had their say.
const EVENTS: [&str; 11] = [
    "SessionStart",
    "UserPromptSubmit",
    "Notification",
    "PostToolUse",
    "PostToolUseFailure",
    "PreCompact",
    "SubagentStart",
    "SubagentStop",
    "Stop",
    "StopFailure",
    "SessionEnd",
];
/// Each run of `qwen` sets this, and fills it in where its settings name it.
const RUN_VARIABLE: &str = "QWEN_CODE_LAUNCHER_PID";
/// Plain words from its input file would be run as a command while its box is in shell mode.
const REPLY_COMMAND: &str = "---\n# Written by `vox install`, and removed by `vox uninstall`.\n\
    description: Carries a prompt from Vox\n---\n{{args}}\n";

pub(crate) struct Qwen;

impl Host for Qwen {
    fn name(&self) -> &'static str {
        "qwen"
    }

    fn title(&self) -> &'static str {
        "Qwen Code"
    }

    fn folder(&self, home: &Path) -> PathBuf {
        let named = std::env::var_os("QWEN_HOME").map(PathBuf::from).unwrap_or_default();
        match named.strip_prefix("~") {
            Ok(rest) => home.join(rest),
            Err(_) => folder_from("QWEN_HOME", home.join(".qwen")),
        }
    }

    fn files(&self, target: &Target) -> Vec<HostFile> {
        let path = target.folder.join("settings.json");
        let rule = |tool| Entry {
            within: vec!["permissions", "allow"],
            slot: Slot::Rule,
            value: format!("mcp__mic__{tool}").into(),
        };
        let mut ours = entries::hooks(&EVENTS, hook(&target.program, ""), is_our_hook);
        ours.push(entries::mic_server(&target.program));
        ours.extend(HARMLESS_TOOLS.map(rule));
        if !cfg!(windows) && !has_own_side_files(&path) && wants_side_files(&json::peek(&path)) {
            let SideFiles { events, orders } =
                side_files(&target.vox_home, &format!("${{{RUN_VARIABLE}}}"));
            ours.extend([("jsonFile", events), ("inputFile", orders)].map(|(key, path)| Entry {
                within: vec!["dualOutput"],
                slot: Slot::Key(key, is_our_side_file),
                value: crate::launch::text(&path),
            }));
        }
        let command = target.folder.join("commands/vox/reply.md");
        vec![
            HostFile { path: command, part: Part::Marked(REPLY_COMMAND.into()) },
            HostFile { path, part: Part::Commented(ours) },
        ]
    }

    fn next_step(&self) -> &'static str {
        "Restart it."
    }

    fn remove_unread_files(&self, vox_home: &Path) {
        for file in std::fs::read_dir(vox_home.join("run")).into_iter().flatten().flatten() {
            if file.file_name().to_str().is_some_and(is_unread) {
                let _ = std::fs::remove_file(file.path());
            }
        }
    }

    fn switched_off(&self, target: &Target) -> Option<String> {
        let path = target.folder.join("settings.json");
        let settings = json::peek(&path);
        let why = match settings["disableAllHooks"] == true {
            true if wants_side_files(&settings) => {
                "`disableAllHooks`, so Vox hears nothing of it, and all that is said stays on the \
                 disk until you run `vox uninstall --host qwen`"
            }
            true => "`disableAllHooks`, so Vox hears nothing of it",
            false if has_own_side_files(&path) => {
                "a `dualOutput` of your own, so it is answered only in its terminal"
            }
            false => return None,
        };
        Some(format!("{} has {why}.", path.display()))
    }
}

impl Agent for Qwen {
    fn abilities(&self) -> Abilities {
        Abilities { choices: Dialogs::Announced, tool_line: false, ..Abilities::ALL }
    }

    fn versions(&self) -> Versions {
        // No earlier one has been tried.
        Versions { oldest: Version::new(0, 24, 0), end: None }
    }

    fn login_file(&self) -> &'static str {
        ".qwen/oauth_creds.json"
    }
}

fn hook(program: &str, flags: &str) -> Value {
    let command = entries::command(program, &format!(" hook --host qwen{flags}"), cfg!(windows));
    let mut hook = json!({ "type": "command", "name": "vox", "command": command });
    if cfg!(windows) {
        hook["shell"] = "powershell".into();
    }
    hook
}

fn is_our_hook(hook: &Value) -> bool {
    entries::runs(hook, " hook --host qwen")
}

/// No launched agent may read or write there.
fn side_files(vox_home: &Path, run: &str) -> SideFiles {
    let [events, orders] =
        ["events", "orders"].map(|kind| vox_home.join("run").join(format!("qwen-{run}.{kind}")));
    SideFiles { events, orders }
}

/// Whether this names a side file of a run that has ended, or of one that did not set the variable.
fn is_unread(name: &str) -> bool {
    match name.strip_prefix("qwen-").and_then(|rest| rest.split_once('.')) {
        Some((run, "events" | "orders")) => !run.parse().is_ok_and(vox_platform::process::is_alive),
        _ => false,
    }
}

/// With no hooks, nothing would remove them. Those of an earlier install still have to be taken out.
fn wants_side_files(settings: &Value) -> bool {
    settings["disableAllHooks"] != true || is_our_side_file(&settings["dualOutput"]["jsonFile"])
}

fn is_our_side_file(path: &Value) -> bool {
    path.as_str().is_some_and(|path| path.contains(&format!("qwen-${{{RUN_VARIABLE}}}.")))
}

fn has_own_side_files(settings: &Path) -> bool {
    let files = &json::peek(settings)["dualOutput"];
    ["jsonFile", "inputFile"]
        .iter()
        .any(|key| files.get(key).is_some_and(|it| !is_our_side_file(it)))
}
