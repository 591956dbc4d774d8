//! Codex: its settings go on its command line, so none of its files is changed. Its task is
//! typed, as other users can read a command line.

use serde_json::json;
use sha2::{Digest, Sha256};
use toml_edit::{Array, InlineTable, Value};
use vox_runtime::{Fault, Reason};

use super::Codex;
use crate::Environment;
use crate::launch::{Keyboard, Launch, Profile, Rule, Setup};

/// Each event, its name in a trust record, and the tools that it is wanted for. All are waited
/// for, so that a dialog is known of before it is shown.
const EVENTS: [(&str, &str, Option<&str>); 8] = [
    ("SessionStart", "session_start", None),
    ("UserPromptSubmit", "user_prompt_submit", None),
    ("PreToolUse", "pre_tool_use", Some("request_user_input")),
    ("PermissionRequest", "permission_request", None),
    ("PostToolUse", "post_tool_use", None),
    ("Interrupt", "interrupt", None),
    ("Stop", "stop", None),
    ("SessionEnd", "session_end", None),
];
/// The most that it allows a hook on every one of those.
const HOOK_SECONDS: i64 = 3;
/// It trims a line before it looks for a `!`, so the guard is a space that has no width.
const KEYBOARD: Keyboard = Keyboard {
    guard: '\u{200b}',
    slash_guard: '\u{200b}',
    longest_paste: usize::MAX,
    restores_prompt: true,
};

impl Launch for Codex {
    fn variables(&self) -> &'static str {
        "CODEX_HOME CODEX_API_KEY CODEX_CA_CERTIFICATE"
    }

    /// It has a sandbox, and one switch for whether it may ask to leave it.
    fn check(&self, profile: &Profile) -> Result<(), Fault> {
        let why = match (profile.edit, profile.run) {
            (_, Rule::Allow) => "run any command unasked and still keep to its folder",
            (Rule::Deny, Rule::Ask) | (Rule::Ask, Rule::Deny) => {
                "ask about one of edits and commands while it refuses the other"
            }
            _ => return Ok(()),
        };
        Err(Reason::ProfileUnsupported.because(format!(
            "codex cannot honour the profile {}: it cannot {why}. Choose another profile or agent.",
            profile.name
        )))
    }

    fn prepare(&self, setup: &Setup, _: &mut Environment) -> Result<Vec<String>, Fault> {
        let trusted = table([("trust_level", "trusted".into())]);
        let search = if setup.profile.web == Rule::Allow { "live" } else { "disabled" };
        let mut settings = hooks(setup);
        settings.extend([
            format!("projects={}", table([(&*setup.folder.to_string_lossy(), trusted)])),
            format!("permissions.vox={}", permissions(setup)),
            r#"default_permissions="vox""#.into(),
            r#"approvals_reviewer="user""#.into(),
            format!(r#"web_search="{search}""#),
            "check_for_update_on_startup=false".into(),
        ]);
        let asking = if setup.profile.run == Rule::Ask { "on-request" } else { "never" };
        // A shared daemon would have neither our environment nor our process group.
        let flags = ["--no-daemon", "--ask-for-approval", asking].map(String::from);
        Ok(flags.into_iter().chain(settings.into_iter().flat_map(|it| ["-c".into(), it])).collect())
    }

    fn has_inbox(&self) -> bool {
        false
    }

    /// No hook fires before its first prompt.
    fn has_drawn(&self, screen: &str) -> bool {
        screen.contains("Ask Codex") && !screen.contains("loading")
    }

    fn keyboard(&self) -> Option<Keyboard> {
        Some(KEYBOARD)
    }
}

fn table<'a>(entries: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    entries.into_iter().collect::<InlineTable>().into()
}

fn permissions(setup: &Setup) -> Value {
    let mut files = InlineTable::new();
    if setup.profile.edit == Rule::Allow {
        files.insert(setup.folder.to_string_lossy(), "write".into());
    }
    // Its sandbox covers each with a mount, which needs a real path.
    for path in setup.hidden.iter().filter_map(|path| path.canonicalize().ok()) {
        files.insert(path.to_string_lossy(), "deny".into());
    }
    table([("extends", ":read-only".into()), ("filesystem", files.into())])
}

/// Our hooks, and trust in just these. It trusts a hook by the hash of its sorted JSON.
fn hooks(setup: &Setup) -> Vec<String> {
    let vox = setup.vox.to_string_lossy();
    let vox = shlex::try_quote(&vox).unwrap_or_default();
    let command = format!("exec {vox} hook --host codex --launched");
    let (mut settings, mut trust) = (Vec::new(), InlineTable::new());
    for (event, label, tools) in EVENTS {
        let hook = table([
            ("type", "command".into()),
            ("command", (&command).into()),
            ("timeout", HOOK_SECONDS.into()),
        ]);
        let matcher = tools.map(|tools| ("matcher", tools.into()));
        let group = table(matcher.into_iter().chain([("hooks", Array::from_iter([hook]).into())]));
        settings.push(format!("hooks.{event}=[{group}]"));

        let hook = json!({ "async": false, "command": command, "timeout": HOOK_SECONDS, "type": "command" });
        let mut identity = json!({ "event_name": label, "hooks": [hook] });
        if let Some(tools) = tools {
            identity["matcher"] = tools.into();
        }
        let hash = format!("sha256:{}", hex::encode(Sha256::digest(identity.to_string())));
        let key = format!("/<session-flags>/config.toml:{label}:0:0");
        trust.insert(key, table([("trusted_hash", hash.into())]));
    }
    settings.push(format!("hooks.state={trust}"));
    settings
}
