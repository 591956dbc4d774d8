//! Claude Code: a plugin for this session alone holds the hooks and the inbox.

use std::path::Path;

use serde_json::{Value, json};
use vox_runtime::Fault;

use super::{Claude, trust};
use crate::Environment;
use crate::launch::{Keyboard, Launch, Rule, Setup, text};

impl Launch for Claude {
    /// Not all of `CLAUDE_*`, as a session that runs `vox` has its own there.
    fn variables(&self) -> &'static str {
        "ANTHROPIC_* CLAUDE_CONFIG_DIR CLAUDE_CODE_OAUTH_TOKEN \
    CLAUDE_CODE_USE_* CLAUDE_CODE_DISABLE_* DISABLE_* AWS_PROFILE AWS_REGION CLOUD_ML_REGION"
    }

    fn prepare(&self, setup: &Setup, environment: &mut Environment) -> Result<Vec<String>, Fault> {
        let hooks = setup
            .running_vox(include_str!("../../../../../plugin/hooks/hooks.json"))
            .replace(r#"["hook"]"#, r#"["hook", "--launched"]"#)
            .replace("./commands.js", "./inbox.js");
        setup.write("plugin/hooks/hooks.json", hooks)?;
        let relay = json!([text(setup.vox), "launched", "--inbox", text(&setup.inbox)]);
        let module =
            include_str!("../../shims/claude.js").replace(r#"["vox"]"#, &relay.to_string());
        setup.write("plugin/hooks/inbox.js", module)?;
        setup.write("plugin/.claude-plugin/plugin.json", json!({ "name": "vox-launch" }))?;
        let settings =
            setup.write("settings.json", json!({ "permissions": permissions(setup) }))?;

        trust::give(setup.folder, environment)?;
        let plugin = setup.files.join("plugin").display().to_string();
        // In its usual mode a model decides what needs asking.
        let words =
            ["--permission-mode", "manual", "--settings", &settings, "--plugin-dir", &plugin];
        Ok(words.map(String::from).into())
    }

    fn shows_login(&self, environment: &Environment) -> bool {
        let names = ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"];
        names.iter().any(|name| environment.get(name).is_some()) || trust::has_account(environment)
    }

    fn trust_in(&self, folder: &Path, environment: &Environment) -> Option<Value> {
        trust::project(folder, environment)
    }

    fn restore_trust(&self, folder: &Path, before: Option<Value>, environment: &Environment) {
        if let Err(fault) = trust::restore(folder, before, environment) {
            tracing::warn!("the trust that a failed launch gave was not taken back: {fault}");
        }
    }

    fn as_words(&self, text: &str) -> String {
        if text.trim_start().starts_with('/') { format!("\u{200b}{text}") } else { text.into() }
    }

    fn keyboard(&self) -> Option<Keyboard> {
        // It runs a slash command that follows a space.
        Some(Keyboard { guard: ' ', slash_guard: '\\', longest_paste: 600, restores_prompt: true })
    }
}

/// `deny` beats `ask`, which beats `allow`, whichever settings file each is in.
fn permissions(setup: &Setup) -> Value {
    let all = |tools: &[&str]| tools.iter().map(ToString::to_string).collect::<Vec<_>>();
    let edits = match setup.profile.edit {
        Rule::Allow => vec![rule("Edit", setup.folder, "/**")],
        _ => all(&["Edit", "Write", "NotebookEdit"]),
    };
    let hidden = setup.hidden.iter().flat_map(|path| {
        ["Read", "Edit"].map(|tool| ["", "/**"].map(|ending| rule(tool, path, ending)))
    });
    let groups = [
        (setup.profile.edit, edits),
        (setup.profile.run, all(&["Bash", "Monitor"])),
        (setup.profile.web, all(&["WebFetch", "WebSearch"])),
        (Rule::Ask, all(&["mcp__plugin_vox_mic__sessions"])),
        (Rule::Deny, hidden.flatten().collect()),
    ];
    let under = |wanted: Rule| -> Vec<&String> {
        groups.iter().filter(|(given, _)| *given == wanted).flat_map(|(_, tools)| tools).collect()
    };
    json!({ "allow": under(Rule::Allow), "ask": under(Rule::Ask), "deny": under(Rule::Deny) })
}

/// One of Claude Code's permission rules, for an absolute path and a pattern to follow it.
pub fn rule(tool: &str, path: &Path, ending: &str) -> String {
    // A second slash makes a path absolute. The rest is a gitignore pattern.
    let escape = |c| "\\*?[]".contains(c).then_some('\\').into_iter().chain([c]);
    let pattern: String = path.to_string_lossy().chars().flat_map(escape).collect();
    format!("{tool}(/{pattern}{ending})")
}
