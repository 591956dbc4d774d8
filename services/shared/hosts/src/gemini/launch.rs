//! Gemini CLI takes extra settings only from a folder of root's. So it gets a home of its own, which
//! links to all that is in the user's but for a copy of the settings. Its task is typed.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use toml_edit::{ArrayOfTables, DocumentMut, Table, value};
use vox_runtime::{Fault, Reason};

use super::{EVENTS, Gemini, HOME_VARIABLE, hook};
use crate::Environment;
use crate::install::json;
use crate::launch::{Keyboard, Launch, Profile, Rule, Setup};
use crate::typing::PromptBox;

const EDITS: &[&str] = &["write_file", "replace"];
const COMMANDS: &[&str] = &["run_shell_command"];
const WEB: &[&str] = &["web_fetch", "google_web_search"];

impl Launch for Gemini {
    fn variables(&self) -> &'static str {
        "GEMINI_API_KEY GEMINI_MODEL GEMINI_CLI_HOME GOOGLE_* METADATA_SERVER_DETECTION"
    }

    fn check(&self, _: &Profile) -> Result<(), Fault> {
        let folder = match cfg!(target_os = "macos") {
            true => "/Library/Application Support/GeminiCli/policies",
            false => "/etc/gemini-cli/policies",
        };
        if files_in(folder.as_ref()).any(|path| path.extension().is_some_and(|it| it == "toml")) {
            return Err(Reason::ProfileUnsupported.because(format!(
                "gemini would ignore a profile, as {folder} has policies. Start it yourself."
            )));
        }
        Ok(())
    }

    fn prepare(&self, setup: &Setup, environment: &mut Environment) -> Result<Vec<String>, Fault> {
        let theirs = environment.get(HOME_VARIABLE).map_or(environment.user_home(), PathBuf::from);
        environment.set(HOME_VARIABLE, make_home(setup, &theirs)?.display());
        environment.set("GEMINI_CLI_TRUST_WORKSPACE", "true");
        let profile = setup.profile;
        let mode = if profile.edit == Rule::Allow { "auto_edit" } else { "default" };
        Ok(vec![
            format!("--approval-mode={mode}"),
            format!("--admin-policy={}", setup.write("profile.toml", policy(setup))?),
        ])
    }

    fn has_inbox(&self) -> bool {
        false
    }

    fn has_drawn(&self, screen: &str) -> bool {
        self.prompt_box().is_some_and(|it| it.placeholders.iter().any(|it| screen.contains(it)))
    }

    /// It drops a space of no width, and trims any other.
    fn keyboard(&self) -> Option<Keyboard> {
        let (guard, slash_guard) = (' ', '\\');
        Some(Keyboard { guard, slash_guard, longest_paste: usize::MAX, restores_prompt: false })
    }

    fn prompt_box(&self) -> Option<PromptBox> {
        let placeholders = &["Type your message or @path/to/file", "Press 'Esc' for NORMAL mode."];
        Some(PromptBox { placeholders, working: "(esc to cancel, " })
    }
}

fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn make_home(setup: &Setup, theirs: &Path) -> Result<PathBuf, Fault> {
    let (home, folder) = (setup.files.join("home"), theirs.join(".gemini"));
    let path = folder.join("settings.json");
    let mut settings = json::read(&vox_settings::file::read(&path)?.unwrap_or_default())
        .map_err(|why| Reason::BadRequest.because(format!("{} {why}. Mend it.", path.display())))?;
    let mut ours = hook(&setup.vox.to_string_lossy(), " --launched");
    // The user may have switched off the installed hooks by their name.
    ours["name"] = "vox-launch".into();
    for event in EVENTS {
        json::append(&mut settings, ["hooks", event], json!({ "hooks": [ours] }));
    }
    // Here they give way to a denial of the user's, which they would not in our policy.
    let allowed = [(setup.profile.run, COMMANDS), (setup.profile.web, WEB)];
    for tool in allowed.iter().filter(|(rule, _)| *rule == Rule::Allow).flat_map(|it| it.1) {
        json::append(&mut settings, ["tools", "allowed"], Value::from(*tool));
    }
    setup.write("home/.gemini/settings.json", settings)?;

    // Its chats are kept there, and have to outlast this home.
    fs_err::create_dir_all(folder.join("tmp"))?;
    let beside = [".agents", ".env"].map(|name| theirs.join(name));
    for original in files_in(&folder).chain(beside).filter(|it| *it != path && it.exists()) {
        let link = home.join(original.strip_prefix(theirs).unwrap_or(&original));
        vox_platform::fs::symlink(&original, link)?;
    }
    Ok(home)
}

/// These outrank the user's own rules.
fn policy(setup: &Setup) -> String {
    let (profile, mut rules) = (setup.profile, ArrayOfTables::new());
    let mut add = |tool: &str, pattern: Option<String>, given| {
        let (decision, priority) = match given {
            Rule::Allow => return,
            Rule::Ask => ("ask_user", 900),
            Rule::Deny => ("deny", 999),
        };
        let fields = [
            ("toolName", value(tool)),
            ("decision", value(decision)),
            ("priority", value(priority)),
        ];
        let pattern = pattern.map(|it| ("argsPattern", value(it)));
        rules.push(Table::from_iter(fields.into_iter().chain(pattern)));
    };
    for (given, tools) in [(profile.edit, EDITS), (profile.run, COMMANDS), (profile.web, WEB)] {
        tools.iter().for_each(|tool| add(tool, None, given));
    }
    add("mcp_mic_sessions", None, Rule::Ask);
    for path in &setup.hidden {
        // Its file tools keep to its folder, from which they take a path too.
        let start = if path.starts_with(setup.folder) { r#"["/ ]"# } else { "" };
        let name = Value::from(path.strip_prefix(setup.folder).unwrap_or(path).to_string_lossy());
        let in_json = name.to_string();
        let escape = |c| r"\.+*?()|[]{}^$".contains(c).then_some('\\').into_iter().chain([c]);
        let name: String = in_json[1..in_json.len() - 1].chars().flat_map(escape).collect();
        add("*", Some(format!(r#"{start}{name}["/ ]"#)), Rule::Deny);
    }
    let mut document = DocumentMut::new();
    document["rule"] = rules.into();
    document.to_string()
}
