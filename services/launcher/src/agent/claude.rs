//! Claude Code: a plugin for this session alone holds the hooks and the inbox.

mod state;

use std::path::Path;

use serde_json::{Value, json};
use vox_agents::{Environment, claude_rule};
use vox_runtime::Fault;

use super::{Agent, Site, text};
use crate::keyboard::Keyboard;
use crate::profile::Rule;

pub(super) struct Claude;

impl Agent for Claude {
    fn name(&self) -> &'static str {
        "claude"
    }

    fn variables(&self) -> &'static str {
        vox_agents::CLAUDE_VARIABLES
    }

    fn prepare(&self, site: &Site, environment: &mut Environment) -> Result<Vec<String>, Fault> {
        let hooks = site
            .running_vox(include_str!("../../../../plugin/hooks/hooks.json"))
            .replace(r#"["hook"]"#, r#"["hook", "--launched"]"#)
            .replace("./commands.js", "./inbox.js");
        site.write("plugin/hooks/hooks.json", hooks)?;
        let relay = json!([text(site.vox), "launched", "--inbox", text(&site.inbox)]);
        let module =
            include_str!("../../shims/claude.js").replace(r#"["vox"]"#, &relay.to_string());
        site.write("plugin/hooks/inbox.js", module)?;
        site.write("plugin/.claude-plugin/plugin.json", json!({ "name": "vox-launch" }))?;
        let settings = site.write("settings.json", json!({ "permissions": permissions(site) }))?;

        state::trust(site.folder, environment)?;
        let plugin = site.kit.join("plugin").display().to_string();
        // In its usual mode a model decides what needs asking.
        let words =
            ["--permission-mode", "manual", "--settings", &settings, "--plugin-dir", &plugin];
        Ok(words.map(String::from).into())
    }

    fn shows_login(&self, environment: &Environment) -> bool {
        let names = ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"];
        names.iter().any(|name| environment.get(name).is_some()) || state::has_account(environment)
    }

    fn trust_in(&self, folder: &Path, environment: &Environment) -> Option<Value> {
        state::project(folder, environment)
    }

    fn restore_trust(&self, folder: &Path, before: Option<Value>, environment: &Environment) {
        if let Err(fault) = state::restore(folder, before, environment) {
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
fn permissions(site: &Site) -> Value {
    let all = |tools: &[&str]| tools.iter().map(ToString::to_string).collect::<Vec<_>>();
    let edits = match site.profile.edit {
        Rule::Allow => vec![claude_rule("Edit", site.folder, "/**")],
        _ => all(&["Edit", "Write", "NotebookEdit"]),
    };
    let hidden = site.hidden.iter().flat_map(|path| {
        ["Read", "Edit"].map(|tool| ["", "/**"].map(|ending| claude_rule(tool, path, ending)))
    });
    let groups = [
        (site.profile.edit, edits),
        (site.profile.run, all(&["Bash", "Monitor"])),
        (site.profile.web, all(&["WebFetch", "WebSearch"])),
        (Rule::Ask, all(&["mcp__plugin_vox_mic__sessions"])),
        (Rule::Deny, hidden.flatten().collect()),
    ];
    let under = |wanted: Rule| -> Vec<&String> {
        groups.iter().filter(|(rule, _)| *rule == wanted).flat_map(|(_, tools)| tools).collect()
    };
    json!({ "allow": under(Rule::Allow), "ask": under(Rule::Ask), "deny": under(Rule::Deny) })
}
