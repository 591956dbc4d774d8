//! What punt-vox has left in a host that gets in the way. Vox did not write it, so it only points it out.

use std::path::Path;

use serde_json::Value;
use vox_settings::file;

use super::hosts::{DESKTOP_CONFIG, Site};
use super::{claude, json};

pub(super) fn in_claude(site: &Site) -> Vec<String> {
    let mut settings = vec![site.folder.join("settings.json")];
    if let Some(repo) = &site.repo {
        settings.extend(
            [".claude/settings.json", ".claude/settings.local.json"].map(|name| repo.join(name)),
        );
    }
    // The repo may be the user's home.
    settings.dedup();
    let mut found: Vec<String> = settings.iter().flat_map(|path| in_settings(path)).collect();
    found.extend(commands(&site.folder.join("commands")));
    let memory = site.folder.join("CLAUDE.md");
    let is_import = |line: &str| line.starts_with('@') && line.contains(".punt-labs/vox/CLAUDE.md");
    if text(&memory).lines().any(is_import) {
        found.push(format!("{} imports punt-vox's guide. Remove that line.", memory.display()));
    }
    found
}

pub(super) fn in_desktop(site: &Site) -> Vec<String> {
    let path = site.folder.join(DESKTOP_CONFIG);
    let is_there = json::peek(&path)["mcpServers"]["vox"].is_object();
    let advice =
        format!("{} still starts punt-vox's server. Remove mcpServers.vox.", path.display());
    is_there.then_some(advice).into_iter().collect()
}

fn in_settings(path: &Path) -> Vec<String> {
    let (settings, file) = (json::peek(path), path.display());
    let rules = settings["permissions"]["allow"].as_array().into_iter().flatten();
    let rules = rules.filter_map(Value::as_str).filter(|rule| is_blanket(rule)).map(|rule| {
        format!("{file} allows {rule}, which approves all that Vox can do, launching agents included. Remove that rule.")
    });
    let plugins = settings["enabledPlugins"].as_object().into_iter().flatten();
    let rivals = plugins
        .filter(|(name, on)| name.starts_with("vox@") && *name != claude::PLUGIN && **on == true)
        .map(|(name, _)| {
            format!("{file} enables {name}, which Claude Code may load in place of this plugin. Run `claude plugin uninstall {name}`.")
        });
    rules.chain(rivals).collect()
}

fn is_blanket(rule: &str) -> bool {
    let shell = rule.strip_prefix("Bash(").and_then(|rest| rest.strip_suffix("*)"));
    let program = shell.and_then(|start| start.trim_end_matches([':', ' ']).rsplit('/').next());
    let server = rule.trim_end_matches(['*', '_']);
    program == Some("vox")
        || ["mcp__plugin_vox", "mcp__plugin_vox_mic", "mcp__mic"].contains(&server)
}

/// punt-vox copied its commands here, where they hold the bare names.
fn commands(folder: &Path) -> Vec<String> {
    let names = ["vox", "mute", "unmute", "recap", "vibe", "music", "model", "provider", "voice"];
    let stale = |name: &str| {
        let path = folder.join(format!("{name}.md"));
        let text = text(&path).to_lowercase();
        ["mic__", "`mic", "`vox ", ".punt-labs/vox"]
            .iter()
            .any(|sign| text.contains(sign))
            .then(|| format!("{} is punt-vox's, and shadows /{name}. Delete it.", path.display()))
    };
    names.into_iter().filter_map(stale).collect()
}

fn text(path: &Path) -> String {
    file::read(path).ok().flatten().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_rule_that_allows_everything_is_blanket() {
        for rule in [
            "Bash(vox:*)",
            "Bash(vox *)",
            "Bash(/opt/bin/vox:*)",
            "mcp__plugin_vox_mic__*",
            "mcp__mic",
        ] {
            assert!(is_blanket(rule), "{rule}");
        }
        for rule in ["Bash(vox say:*)", "Bash(voxel:*)", "Bash(vox)", "mcp__plugin_vox_mic__vibe"] {
            assert!(!is_blanket(rule), "{rule}");
        }
    }
}
