//! Claude Code: a plugin for this session alone holds the hooks and the inbox.

use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde_json::{Map, Value, json};
use vox_agents::{Environment, claude_rule};
use vox_runtime::{Fault, Reason};

use super::{Agent, Site, text};
use crate::keyboard::Keyboard;
use crate::profile::Rule;
use crate::session::replace_durably;

/// A lock that nobody has touched for this long was left by a crash.
const STALE_LOCK: Duration = Duration::from_secs(10);

pub(super) struct Claude;

impl Agent for Claude {
    fn name(&self) -> &'static str {
        "claude"
    }

    fn variables(&self) -> &'static str {
        vox_agents::CLAUDE_VARIABLES
    }

    fn prepare(&self, site: &Site, environment: &mut Environment) -> Result<Vec<String>, Fault> {
        let hooks = include_str!("../../../../plugin/hooks/hooks.json")
            .replace(r#""command": "vox""#, &format!(r#""command": {}"#, text(site.vox)))
            .replace(r#"["hook"]"#, r#"["hook", "--launched"]"#)
            .replace("./commands.js", "./inbox.js");
        site.write("plugin/hooks/hooks.json", hooks)?;
        let relay = json!([text(site.vox), "launched", "--inbox", text(&site.inbox)]);
        let module =
            include_str!("../../shims/claude.js").replace(r#"["vox"]"#, &relay.to_string());
        site.write("plugin/hooks/inbox.js", module)?;
        site.write("plugin/.claude-plugin/plugin.json", json!({ "name": "vox-launch" }))?;
        let settings = site.write("settings.json", json!({ "permissions": permissions(site) }))?;

        change_projects(environment, |projects| {
            let project = projects.entry(site.folder.to_string_lossy()).or_insert(json!({}));
            if let Some(project) = project.as_object_mut() {
                project.insert("hasTrustDialogAccepted".into(), true.into());
            }
        })?;
        let plugin = site.kit.join("plugin").display().to_string();
        // In its usual mode a model decides what needs asking.
        let words =
            ["--permission-mode", "manual", "--settings", &settings, "--plugin-dir", &plugin];
        Ok(words.map(String::from).into())
    }

    fn shows_login(&self, environment: &Environment) -> bool {
        let names = ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"];
        let state = || std::fs::read_to_string(state_folder(environment).join(".claude.json"));
        names.iter().any(|name| environment.get(name).is_some())
            || state().is_ok_and(|state| state.contains(r#""oauthAccount""#))
    }

    fn trust_in(&self, folder: &Path, environment: &Environment) -> Option<Value> {
        let mut state = read_state(&state_folder(environment).join(".claude.json")).ok()?;
        state.get_mut("projects")?.as_object_mut()?.remove(&*folder.to_string_lossy())
    }

    fn restore_trust(&self, folder: &Path, before: Option<Value>, environment: &Environment) {
        let folder = folder.to_string_lossy();
        let _ = change_projects(environment, |projects| match before {
            Some(before) => drop(projects.insert(folder.into(), before)),
            None => drop(projects.shift_remove(&*folder)),
        });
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

fn state_folder(environment: &Environment) -> PathBuf {
    environment.get("CLAUDE_CONFIG_DIR").map_or(environment.user_home(), Into::into)
}

fn read_state(path: &Path) -> Result<Value, Fault> {
    let text = match fs_err::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(json!({})),
        read => vox_settings::file::decode(&read?),
    };
    vox_agents::read_json(text.as_bytes()).map_err(|_| damaged(path))
}

fn damaged(state: &Path) -> Fault {
    let state = state.display();
    Reason::Storage.because(format!("{state} is damaged. Run `claude` by hand to mend it."))
}

/// Changes `projects` in `.claude.json`, the only place from which it takes trust.
fn change_projects(
    environment: &Environment,
    change: impl FnOnce(&mut Map<String, Value>),
) -> Result<(), Fault> {
    let folder = state_folder(environment);
    let named = folder.join(".claude.json");
    let path = named.canonicalize().unwrap_or(named);
    let damaged = || damaged(&path);
    with_lock(&folder.join(".claude.json.lock"), || {
        let before = read_state(&path)?;
        let mut after = before.clone();
        let state = after.as_object_mut().ok_or_else(damaged)?;
        change(state.entry("projects").or_insert(json!({})).as_object_mut().ok_or_else(damaged)?);
        Ok(if after == before { Ok(()) } else { replace_durably(&path, &after) }?)
    })
}

/// Claude Code's own lock is a folder. Writing while it is held could undo a change of its own.
fn with_lock(lock: &Path, work: impl FnOnce() -> Result<(), Fault>) -> Result<(), Fault> {
    let age = || std::fs::metadata(lock).ok()?.modified().ok()?.elapsed().ok();
    let start = Instant::now();
    while let Err(error) = fs_err::create_dir(lock) {
        if error.kind() != io::ErrorKind::AlreadyExists {
            return Err(error.into());
        }
        if age().is_some_and(|age| age > STALE_LOCK) {
            return work();
        }
        if start.elapsed() > 2 * STALE_LOCK {
            let lock = lock.display();
            return Err(Reason::Storage.because(format!("Claude Code holds {lock}. Try again.")));
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    let result = work();
    let _ = std::fs::remove_dir(lock);
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_users_state_is_kept_and_a_damaged_one_is_not_touched() {
        let (home, mut environment) = (tempfile::tempdir().unwrap(), Environment::default());
        environment.set("HOME", home.path().display());
        let state = home.path().join(".claude.json");
        let trust = || change_projects(&environment, |all| drop(all.insert("/b".into(), 2.into())));

        fs_err::write(&state, r#"{"userID":"u","proj"#).unwrap();
        assert_eq!(trust().unwrap_err().reason(), Reason::Storage);
        assert_eq!(fs_err::read_to_string(&state).unwrap(), r#"{"userID":"u","proj"#);

        fs_err::write(&state, r#"{"userID":"u","projects":{"/a":1}}"#).unwrap();
        trust().unwrap();
        let after: Value = serde_json::from_slice(&fs_err::read(&state).unwrap()).unwrap();
        assert_eq!(after, json!({ "userID": "u", "projects": { "/a": 1, "/b": 2 } }));
        assert_eq!(fs_err::read_dir(home.path()).unwrap().count(), 1, "no lock or draft is left");
    }
}
