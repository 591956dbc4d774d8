//! Entries that several hosts take in one form.

use serde_json::{Value, json};

use super::is_our_program;
use super::json::{Entry, Slot};

/// One hook for each event, in Claude Code's nesting.
pub(crate) fn hooks(
    events: &[&'static str],
    hook: Value,
    is_ours: fn(&Value) -> bool,
) -> Vec<Entry> {
    let entry = |event: &&'static str| Entry {
        within: vec!["hooks", event],
        slot: Slot::Hook(is_ours),
        value: json!({ "hooks": [hook] }),
    };
    events.iter().map(entry).collect()
}

pub(crate) fn mic_server(program: &str) -> Entry {
    let is_ours = |server: &Value| server["command"].as_str().is_some_and(is_our_program);
    let value = json!({ "command": program, "args": ["mcp"] });
    Entry { within: vec!["mcpServers"], slot: Slot::Key("mic", is_ours), value }
}

/// For a host that runs hooks in a shell. On Windows that is PowerShell, or else cmd.
pub(crate) fn command(program: &str, arguments: &str, is_windows: bool) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || r":\._-".contains(c);
    match is_windows {
        // `exec` leaves the host as the parent, by which its session is known.
        false => format!("exec {}{arguments}", shlex::try_quote(program).unwrap_or_default()),
        true if program.chars().all(is_plain) => format!("{program}{arguments}"),
        // PowerShell would print a quoted path, and not run it. It takes a curly quote for a straight one.
        true => format!("& '{}'{arguments}", program.replace('\'', "''").replace('’', "’’")),
    }
}

/// Whether a hook has what [`command`] writes for these arguments, wherever `vox` was then.
pub(crate) fn runs(hook: &Value, arguments: &str) -> bool {
    let command = hook["command"].as_str().unwrap_or_default();
    command.strip_suffix(arguments).is_some_and(|start| {
        start.starts_with("exec ") || start.trim_end_matches('\'').ends_with(r"\vox.exe")
    })
}
