//! Codex takes hooks in `hooks.json` and the server in `config.toml`.

use serde_json::{Value, json};

use super::config;
use crate::install::json::{Entry, Slot};
use crate::install::{HostFile, Part, Target, entries};

const ARGUMENTS: &str = " hook --host codex";

/// Each event, the tools that it is wanted for, and whether Codex goes on without waiting.
/// It shows no dialog while a hook runs, and takes no reply from one that it did not wait for.
const EVENTS: [(&str, Option<&str>, bool); 11] = [
    ("SessionStart", None, false),
    ("UserPromptSubmit", None, false),
    ("PreToolUse", Some("request_user_input"), true),
    ("PermissionRequest", None, true),
    ("PostToolUse", None, false),
    ("PreCompact", None, true),
    ("SubagentStart", None, true),
    ("SubagentStop", None, true),
    ("Interrupt", None, false),
    ("Stop", None, false),
    ("SessionEnd", None, false),
];

pub(crate) fn files(target: &Target) -> Vec<HostFile> {
    let command = entries::command(&target.program, ARGUMENTS, cfg!(windows));
    let hooks = EVENTS.map(|(event, tools, is_async)| {
        let mut value =
            json!({ "hooks": [{ "type": "command", "command": command, "async": is_async }] });
        // These two get one second otherwise, which a hook may spend on a daemon that is stuck.
        if ["Interrupt", "SessionEnd"].contains(&event) {
            value["hooks"][0]["timeout"] = 3.into();
        }
        if let Some(tools) = tools {
            value["matcher"] = tools.into();
        }
        Entry { within: vec!["hooks", event], slot: Slot::Hook(is_our_hook), value }
    });
    vec![
        HostFile { path: target.folder.join("hooks.json"), part: Part::Json(hooks.into()) },
        HostFile {
            path: target.folder.join("config.toml"),
            part: Part::Edited(target.program.clone(), config::EDITS),
        },
    ]
}

fn is_our_hook(hook: &Value) -> bool {
    entries::runs(hook, ARGUMENTS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_shell_gets_a_command_that_it_runs_and_that_is_known_again() {
        for (program, is_windows, start) in [
            ("/a b/vox", false, "exec '/a b/vox'"),
            (r"C:\Users\ann\vox.exe", true, r"C:\Users\ann\vox.exe"),
            (r"C:\Ann O'Neil\$x\vox.exe", true, r"& 'C:\Ann O''Neil\$x\vox.exe'"),
        ] {
            let command = entries::command(program, ARGUMENTS, is_windows);
            assert_eq!(command, format!("{start} hook --host codex"));
            assert!(is_our_hook(&json!({ "command": command })));
        }
        assert!(!is_our_hook(&json!({ "command": r"C:\mine.exe hook --host codex" })));
    }
}
