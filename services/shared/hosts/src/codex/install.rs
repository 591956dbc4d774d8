//! Codex takes hooks in `hooks.json` and the server in `config.toml`.

use serde_json::{Value, json};

use super::config;
use crate::install::json::{Entry, Slot};
use crate::install::{HostFile, Part, Target};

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
    let command = hook_command(&target.program, cfg!(windows));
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

/// Codex runs hooks in a shell. On Windows that is PowerShell, or else cmd.
fn hook_command(program: &str, is_windows: bool) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || r":\._-".contains(c);
    match is_windows {
        // `exec` leaves Codex as the parent, by which its session is known.
        false => format!("exec {}{ARGUMENTS}", shlex::try_quote(program).unwrap_or_default()),
        true if program.chars().all(is_plain) => format!("{program}{ARGUMENTS}"),
        // PowerShell would print a quoted path, and not run it. It takes a curly quote for a straight one.
        true => format!("& '{}'{ARGUMENTS}", program.replace('\'', "''").replace('’', "’’")),
    }
}

fn is_our_hook(hook: &Value) -> bool {
    let command = hook["command"].as_str().unwrap_or_default();
    command.strip_suffix(ARGUMENTS).is_some_and(|start| {
        start.starts_with("exec ") || start.trim_end_matches('\'').ends_with(r"\vox.exe")
    })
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
            let command = hook_command(program, is_windows);
            assert_eq!(command, format!("{start} hook --host codex"));
            assert!(is_our_hook(&json!({ "command": command })));
        }
        assert!(!is_our_hook(&json!({ "command": r"C:\mine.exe hook --host codex" })));
    }
}
