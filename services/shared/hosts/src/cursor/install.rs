//! Cursor takes hooks in `hooks.json` and the server in `mcp.json`.

use serde_json::{Value, json};

use super::Cursor;
use crate::install::json::{self, Entry, Slot};
use crate::install::{Host, HostFile, Part, Target, is_our_program};

const HOOKS: &str = "hooks.json";
const ARGUMENTS: &str = " hook --host cursor";
/// None of these can allow or refuse a tool.
const EVENTS: [&str; 8] = [
    "sessionStart",
    "beforeSubmitPrompt",
    "postToolUse",
    "postToolUseFailure",
    "preCompact",
    "afterAgentResponse",
    "stop",
    "sessionEnd",
];

pub(super) fn files(target: &Target) -> Vec<HostFile> {
    let command = hook_command(&target.program, cfg!(windows));
    let hooks = EVENTS.map(|event| {
        let mut value = json!({ "command": command, "timeout": 10 });
        // Otherwise it takes only five prompts in a conversation.
        if event == "stop" {
            value["loop_limit"] = Value::Null;
        }
        Entry { within: vec!["hooks", event], slot: Slot::Item(is_our_hook), value }
    });
    let version = Entry { within: vec![], slot: Slot::Needed("version"), value: 1.into() };
    let is_ours = |server: &Value| server["command"].as_str().is_some_and(is_our_program);
    let value = json!({ "command": target.program, "args": ["mcp"] });
    let server = Entry { within: vec!["mcpServers"], slot: Slot::Key("mic", is_ours), value };
    vec![
        HostFile {
            path: target.folder.join(HOOKS),
            part: Part::Json(hooks.into_iter().chain([version]).collect()),
        },
        HostFile { path: target.folder.join("mcp.json"), part: Part::Json(vec![server]) },
    ]
}

pub(super) fn is_installed() -> bool {
    std::env::home_dir().is_some_and(|home| {
        let written = json::peek(&Cursor.folder(&home).join(HOOKS));
        written["hooks"]["stop"].as_array().is_some_and(|hooks| hooks.iter().any(is_our_hook))
    })
}

/// Cursor runs it in a shell. On Windows that is PowerShell, and it puts `&` in front itself.
fn hook_command(program: &str, is_windows: bool) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || r":\._-".contains(c);
    match is_windows {
        false => format!("{}{ARGUMENTS}", shlex::try_quote(program).unwrap_or_default()),
        true if program.chars().all(is_plain) => format!("{program}{ARGUMENTS}"),
        true => format!("'{}'{ARGUMENTS}", program.replace('\'', "''").replace('’', "’’")),
    }
}

fn is_our_hook(hook: &Value) -> bool {
    let start = hook["command"].as_str().and_then(|command| command.strip_suffix(ARGUMENTS));
    let program = start.unwrap_or_default().trim_end_matches(['\'', '"']);
    program.ends_with("/vox") || program.ends_with(r"\vox.exe")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_quoted_for_its_shell_and_known_again() {
        for (program, is_windows, start) in [
            ("/a b/vox", false, "'/a b/vox'"),
            (r"C:\Users\ann\vox.exe", true, r"C:\Users\ann\vox.exe"),
            (r"C:\Ann O'Neil\vox.exe", true, r"'C:\Ann O''Neil\vox.exe'"),
        ] {
            let command = hook_command(program, is_windows);
            assert_eq!(command, format!("{start} hook --host cursor"));
            assert!(is_our_hook(&json!({ "command": command })));
        }
        assert!(!is_our_hook(&json!({ "command": "/bin/mine hook --host cursor" })));
    }
}
