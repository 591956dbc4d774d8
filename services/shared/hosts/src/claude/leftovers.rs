//! What punt-vox has left in Claude Code that gets in the way. Vox did not write it, so it only points it out.

use std::path::Path;

use serde_json::Value;
use vox_settings::file;

use super::install::PLUGIN;
use crate::install::{Target, json};

pub(crate) fn find(target: &Target) -> Vec<String> {
    let mut settings = vec![target.folder.join("settings.json")];
    if let Some(repo) = &target.repo {
        settings.extend(
            [".claude/settings.json", ".claude/settings.local.json"].map(|name| repo.join(name)),
        );
    }
    // The repo may be the user's home.
    settings.dedup();
    let mut found: Vec<String> = settings.iter().flat_map(|path| in_settings(path)).collect();
    found.extend(commands(&target.folder.join("commands")));
    let memory = target.folder.join("CLAUDE.md");
    let is_import = |line: &str| line.starts_with('@') && line.contains(".punt-labs/vox/CLAUDE.md");
    if text(&memory).lines().any(is_import) {
        found.push(format!("{} imports punt-vox's guide. Remove that line.", memory.display()));
    }
    found
}

fn in_settings(path: &Path) -> Vec<String> {
    let (settings, file) = (json::peek(path), path.display());
    let rules = settings["permissions"]["allow"].as_array().into_iter().flatten();
    let rules = rules.filter_map(Value::as_str).filter(|rule| is_blanket(rule)).map(|rule| {
        format!("{file} allows {rule}, which approves all that Vox can do, launching agents included. Remove that rule.")
    });
    let plugins = settings["enabledPlugins"].as_object().into_iter().flatten();
    let rivals = plugins
        .filter(|(name, on)| name.starts_with("vox@") && *name != PLUGIN && **on == true)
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
