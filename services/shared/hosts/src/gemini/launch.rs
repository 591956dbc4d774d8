//! Gemini CLI takes extra settings only from a folder of root's. So it gets a home of its own, which
//! links to all that is in the user's but for copies of the settings and policies. Its task is typed.

use std::path::{Path, PathBuf};

use serde_json::json;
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
        // These outrank the user's own rules.
        let limits = policy(rules(setup).filter(|rule| rule.2 != Rule::Allow));
        Ok(vec![
            format!("--approval-mode={mode}"),
            format!("--admin-policy={}", setup.write("profile.toml", limits)?),
        ])
    }

    fn has_inbox(&self) -> bool {
        false
    }

    /// It drops a space of no width, and trims any other.
    fn keyboard(&self) -> Option<Keyboard> {
        let (guard, slash_guard) = (' ', '\\');
        Some(Keyboard { guard, slash_guard, longest_paste: usize::MAX, restores_prompt: false })
    }

    fn prompt_box(&self) -> Option<PromptBox> {
        let placeholders = &["Type your message or @path/to/file", "Press 'Esc' for NORMAL mode."];
        Some(PromptBox { placeholders, working: "(esc to cancel, ", stop_key: "Escape" })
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
    setup.write("home/.gemini/settings.json", settings)?;

    // Among the user's own, what is allowed gives way to any of their denials.
    let allowed = policy(rules(setup).filter(|rule| rule.2 == Rule::Allow));
    setup.write("home/.gemini/policies/vox-launch.toml", allowed)?;
    let policies = folder.join("policies");
    for own in files_in(&policies).filter(|it| it.is_file()) {
        fs_err::copy(&own, home.join(own.strip_prefix(theirs).unwrap_or(&own)))?;
    }

    // Its chats are kept there, and have to outlast this home.
    fs_err::create_dir_all(folder.join("tmp"))?;
    let beside = [".agents", ".env"].map(|name| theirs.join(name));
    let is_shared = |it: &PathBuf| it.exists() && ![&path, &policies].contains(&it);
    for original in files_in(&folder).chain(beside).filter(is_shared) {
        let link = home.join(original.strip_prefix(theirs).unwrap_or(&original));
        vox_platform::fs::symlink(&original, link)?;
    }
    Ok(home)
}

/// Each is a tool, a pattern for its arguments as JSON, and what becomes of a call that fits.
fn rules(setup: &Setup) -> impl Iterator<Item = (&'static str, Option<String>, Rule)> {
    let profile = setup.profile;
    let kinds = [
        // Its mode allows edits, as only that keeps them inside its folder.
        (profile.edit, if profile.edit == Rule::Allow { &[] } else { EDITS }),
        (profile.run, COMMANDS),
        (profile.web, WEB),
        (Rule::Ask, &["mcp_mic_sessions"]),
    ];
    let named =
        kinds.into_iter().flat_map(|(rule, tools)| tools.iter().map(move |it| (*it, None, rule)));
    let hidden =
        setup.hidden.iter().map(|path| ("*", Some(pattern(path, setup.folder)), Rule::Deny));
    named.chain(hidden)
}

/// Its file tools keep to its folder, and take a path from there too.
fn pattern(path: &Path, folder: &Path) -> String {
    let start = if path.starts_with(folder) { r#"["/ ]"# } else { "" };
    let in_json = crate::launch::text(path.strip_prefix(folder).unwrap_or(path)).to_string();
    let escape = |c| r"\.+*?()|[]{}^$".contains(c).then_some('\\').into_iter().chain([c]);
    let name: String = in_json[1..in_json.len() - 1].chars().flat_map(escape).collect();
    format!(r#"{start}{name}["/ ]"#)
}

fn policy(rules: impl Iterator<Item = (&'static str, Option<String>, Rule)>) -> String {
    let table = |(tool, pattern, given): (&str, Option<String>, Rule)| {
        let (decision, priority) = match given {
            Rule::Allow => ("allow", 0),
            Rule::Ask => ("ask_user", 900),
            Rule::Deny => ("deny", 999),
        };
        let fields = [
            ("toolName", value(tool)),
            ("decision", value(decision)),
            ("priority", value(priority)),
        ];
        Table::from_iter(fields.into_iter().chain(pattern.map(|it| ("argsPattern", value(it)))))
    };
    let mut document = DocumentMut::new();
    document["rule"] = ArrayOfTables::from_iter(rules.map(table)).into();
    document.to_string()
}
